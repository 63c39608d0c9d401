//! What a program asks of a body's rig.

use glam::DVec3;

use super::bones::Bone;
use super::hold::DEFAULT_HOLD;
use super::oscillator::Follower;
use super::state::{BodyRig, Driver};
use super::transfer::transfer;
use crate::error::{Error, Result, ensure};
use crate::mesh::ParticleId;
use crate::rig::{Pose, Rig};
use crate::sim::body::Body;
use crate::surface::Surface;

const NO_RIG: &str = "the body has no rig: its model has no skeleton, morph targets or clips";

/// Its rig.
impl Body {
    /// Gives it a model's rig, in place of any that it has. The model must lie in its rest shape. The
    /// particles take the model's weights, and keep them through cuts. [`ModelSkin::bind`](crate::ModelSkin::bind)
    /// does this too.
    ///
    /// ```no_run
    /// use tetskin::{Body, Material, io, meshing};
    ///
    /// let fox = io::load_surface("fox.glb")?;
    /// let mut body = Body::new(meshing::tetrahedralize(&fox, &Default::default())?.mesh, Material::default())?;
    /// body.bind_rig(&fox)?;
    /// body.play("Run")?;
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn bind_rig(&mut self, model: &Surface) -> Result<()> {
        let Some(rigging) = &model.rigging else {
            return Err(Error::invalid("the model has no rig"));
        };
        ensure!(
            model.bounds().meets(self.mesh.bounds()),
            "the model is not where the tets are"
        );
        self.particles.rigged = transfer(model, rigging, &self.mesh, self.rest.edge);
        self.particles.targets = self.positions().to_vec();
        let bones = Bone::all_of(&rigging.rig, rigging.placement, &self.mesh, &self.particles);
        let rig = BodyRig::new(
            rigging.rig.clone(),
            rigging.placement,
            bones,
            self.piece_count(),
        );
        self.integrator.forget_topology();
        self.rig = Some(Box::new(rig));
        self.mark_changed();
        Ok(())
    }

    /// The rig that it has been given.
    pub fn rig(&self) -> Option<&Rig> {
        self.rig.as_ref().map(|own| &*own.rig)
    }

    /// Plays one of its rig's clips from the start, in a loop. The flesh takes the first pose at once. A
    /// body with no [`hold`](crate::Material::hold) anywhere is given 0.5.
    ///
    /// If there is no such clip, the error lists those that there are.
    pub fn play(&mut self, clip: &str) -> Result<()> {
        self.play_as_it_holds(clip)?;
        self.give_some_hold();
        Ok(())
    }

    /// As [`play`](Self::play), even if it has no hold.
    pub(crate) fn play_as_it_holds(&mut self, clip: &str) -> Result<()> {
        let rig = self.rig.as_mut().ok_or_else(|| Error::invalid(NO_RIG))?;
        let index = rig.rig.find_clip(clip)?;
        rig.sample(index, 0.0);
        self.start(Driver::Clip {
            index,
            seconds: 0.0,
        });
        Ok(())
    }

    /// Says where the joints are to be after the next step, in place of any clip. They stay there until the
    /// next call. The flesh takes the first pose at once, and is given a hold as by [`play`](Self::play).
    ///
    /// Fails unless the pose has a finite matrix for each joint, and a finite weight for each morph target.
    ///
    /// ```
    /// use tetskin::glam::{DAffine3, DVec3};
    ///
    /// let mut scene = tetskin::Scene::open("rabbit")?;
    /// let (id, body) = scene.world.bodies().next().unwrap();
    /// let mut pose = body.rig().unwrap().rest_pose();
    /// for joint in &mut pose.joints {
    ///     *joint = DAffine3::from_translation(DVec3::Y) * *joint;
    /// }
    /// scene.world.body_mut(id).set_pose(&pose)?;
    /// assert!(scene.world.body(id).center_of_mass().y > 1.0);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn set_pose(&mut self, pose: &Pose) -> Result<()> {
        let rig = self.rig.as_mut().ok_or_else(|| Error::invalid(NO_RIG))?;
        rig.rig.check_pose(pose)?;
        rig.pose.joints.copy_from_slice(&pose.joints);
        rig.pose.morphs.copy_from_slice(&pose.morphs);
        if rig.driver != Driver::Program {
            self.start(Driver::Program);
            self.give_some_hold();
        }
        Ok(())
    }

    /// Lets go of its clip or its pose. It then moves as a body with no rig does.
    pub fn stop_animation(&mut self) {
        if let Some(rig) = self.rig.as_mut().filter(|rig| rig.is_driving()) {
            rig.driver = Driver::Nothing;
            self.mark_changed();
        }
    }

    /// The clip that is playing, and how many seconds into it the body is.
    pub fn animation(&self) -> Option<(&str, f64)> {
        let rig = self.rig.as_ref()?;
        match rig.driver {
            Driver::Clip { index, seconds } => Some((&rig.rig.clips[index].name, seconds)),
            _ => None,
        }
    }

    /// Whether a [piece](Self::piece_of) has been cut off from its rig's root, and so follows no pose.
    pub fn is_limp(&self, piece: usize) -> bool {
        let rig = self.rig.as_ref();
        rig.is_some_and(|rig| rig.is_limp.get(piece) == Some(&true))
    }

    /// The joints that move a particle, by their places in [`Rig::joints`], with weights that add up to 1.
    pub fn joint_weights(&self, particle: ParticleId) -> impl Iterator<Item = (usize, f64)> {
        let own = self.particles.rigged.get(particle.index());
        let joints = own.into_iter().flat_map(|own| &own.influences.joints);
        joints.map(|each| (each.joint as usize, each.weight.into()))
    }

    /// Its rig with its pose, while that drives it.
    pub(crate) fn driving_rig(&self) -> Option<&BodyRig> {
        self.rig.as_deref().filter(|rig| rig.is_driving())
    }

    fn give_some_hold(&mut self) {
        if !self.materials.has_hold() {
            self.materials.base.hold = DEFAULT_HOLD;
            self.integrator.forget_topology();
        }
    }

    /// Puts the flesh in the rig's present pose.
    fn start(&mut self, driver: Driver) {
        let particles = &mut self.particles;
        particles.targets.clone_from(&particles.positions);
        for own in &mut particles.rigged {
            own.follower = Follower::default();
            own.lag = DVec3::ZERO;
        }
        if let Some(rig) = &mut self.rig {
            rig.driver = driver;
            for bone in &mut rig.bones {
                bone.halt();
            }
        }
        let positions = self.positions().to_vec();
        self.jump_from(&positions);
    }
}
