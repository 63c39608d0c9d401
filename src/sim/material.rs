//! What a body is made of.

use std::collections::BTreeMap;

use glam::DVec3;

use super::rest_strain::RestStrains;
use crate::error::{Result, ensure};
use crate::mesh::{Tag, TetId, TetMesh};

/// A stable neo-Hookean solid (Smith et al. 2018). At small strain it is linear elasticity.
///
/// ```
/// let mut liver = tetskin::Material::new(1.2e4, 0.48, 1060.0);
/// liver.tear_strain = Some(0.8);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Young's modulus, in pascals.
    pub young: f64,
    /// Poisson's ratio, from 0 to just under 0.5.
    pub poisson: f64,
    /// In kilograms a cubic metre.
    pub density: f64,
    /// The share of a vibration's velocity that is lost each 1/60 s, from 0 to 1. Falls and swings keep theirs.
    pub damping: f64,
    /// All velocity decays as exp(-drag t), with t in seconds.
    pub drag: f64,
    /// It tears where stretched by this share of its length. `None` never tears.
    pub tear_strain: Option<f64>,
    /// How the tets stand for the solid.
    pub element: Element,
    /// Whether it keeps its shape, whatever its `young`. It can be cut, but never tears.
    pub rigid: bool,
    /// The share of its shear stiffness that fades under a held strain, from 0 to just under 1.
    pub relaxation: f64,
    /// In seconds: the time in which that falls by a factor of e.
    pub relaxation_time: f64,
    /// A stretch by more than this share of its length stays. `None` always springs back.
    pub yield_strain: Option<f64>,
    /// The mesh is this many times its relaxed length, along each of its axes. Above 1, a cut gapes.
    pub prestretch: DVec3,
    /// In pascals, in each closed cavity of the mesh. One that is cut open loses it.
    pub pressure: f64,
    /// The joules that a blade must spend on each square metre that it cuts. Above 0, the flesh
    /// [resists](crate::World::blade_force) blades.
    pub toughness: f64,
    /// How firmly it keeps to its pose, from 0 to 1. While a [clip](crate::Body::play) or a
    /// [program](crate::Body::set_pose) drives its rig, at 1 it is the animation, and below that it lags and
    /// jiggles. Otherwise each piece keeps to its rest shape, and still falls and tumbles.
    pub hold: f64,
}

/// How a body's tets stand for the solid.
///
/// ```
/// let mut flesh = tetskin::Material::default();
/// flesh.element = tetskin::Element::Linear;
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Element {
    /// Most of the stiffness acts on the mean strain around each particle. It is close to the true
    /// solid even on a coarse mesh, and each part of a body takes the substeps that it needs.
    #[default]
    Smoothed,
    /// All of it acts on each tet's own strain, as in a finite-element program with linear tets. A
    /// substep costs about half as much, but the body is too stiff, most of all near a Poisson's ratio of 0.5.
    Linear,
}

impl Default for Material {
    /// Soft tissue.
    fn default() -> Self {
        Self::new(5e4, 0.45, 1000.0)
    }
}

impl Material {
    /// The first seven are round figures of the right order, for small strains. `docs/tissue.md` has the
    /// sources of the living ones.
    pub(crate) const PRESETS: [(&str, Self); 11] = [
        ("tissue", Self::new(5e4, 0.45, 1000.0)),
        (
            "jelly",
            Self {
                damping: 0.02,
                ..Self::new(2e4, 0.48, 1050.0)
            },
        ),
        (
            "fat",
            Self {
                damping: 0.2,
                ..Self::new(5e3, 0.48, 920.0)
            },
        ),
        (
            "liver",
            Self {
                damping: 0.2,
                ..Self::new(1.2e4, 0.48, 1060.0)
            },
        ),
        ("muscle", Self::new(1e5, 0.47, 1060.0)),
        (
            "foam",
            Self {
                damping: 0.3,
                ..Self::new(3e4, 0.2, 100.0)
            },
        ),
        (
            "rubber",
            Self {
                damping: 0.03,
                ..Self::new(1e6, 0.47, 1100.0)
            },
        ),
        (
            "living-skin",
            Self::new(7e4, 0.45, 1090.0).living(0.3, 1700.0),
        ),
        (
            "living-fat",
            Self::new(3.3e3, 0.48, 950.0).living(0.3, 200.0),
        ),
        (
            "living-muscle",
            Self::new(2.2e4, 0.47, 1050.0).living(0.5, 550.0),
        ),
        (
            "living-liver",
            Self::new(2e4, 0.48, 1060.0).living(0.5, 200.0),
        ),
    ];

    /// The material that a scene file's `material` gives for this name.
    ///
    /// ```
    /// assert_eq!(tetskin::Material::preset("living-liver").unwrap().toughness, 200.0);
    /// ```
    pub fn preset(name: &str) -> Option<Self> {
        let mut presets = Self::PRESETS.into_iter();
        presets.find_map(|(own, preset)| (own == name).then_some(preset))
    }

    const fn living(self, relaxation: f64, toughness: f64) -> Self {
        Self {
            damping: 0.2,
            relaxation,
            toughness,
            ..self
        }
    }

    /// A material with a damping of 0.1 and no drag, which never tears.
    pub const fn new(young: f64, poisson: f64, density: f64) -> Self {
        Self {
            young,
            poisson,
            density,
            damping: 0.1,
            drag: 0.0,
            tear_strain: None,
            element: Element::Smoothed,
            rigid: false,
            relaxation: 0.0,
            relaxation_time: 1.0,
            yield_strain: None,
            prestretch: DVec3::ONE,
            pressure: 0.0,
            toughness: 0.0,
            hold: 0.0,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Self {
            young,
            poisson,
            density,
            damping,
            drag,
            tear_strain,
            ..
        } = *self;
        let tear_strain = tear_strain.unwrap_or(f64::INFINITY);
        ensure!(
            young > 0.0 && young <= 1e13,
            "`young` must be above 0 and at most 1e13 Pa, not {young}"
        );
        ensure!(
            (0.0..0.5).contains(&poisson),
            "`poisson` must be at least 0 and below 0.5, not {poisson}"
        );
        ensure!(
            (1e-3..=1e9).contains(&density),
            "`density` must be from 0.001 to 1e9 kg/m³, not {density}"
        );
        ensure!(
            (0.0..=1.0).contains(&damping),
            "`damping` must be from 0 to 1, not {damping}"
        );
        ensure!(
            drag >= 0.0 && drag.is_finite(),
            "`drag` must be finite and at least 0, not {drag}"
        );
        ensure!(
            tear_strain > 0.0,
            "`tear_strain` must be above 0, not {tear_strain}"
        );
        ensure!(
            (0.0..=1.0).contains(&self.hold),
            "`hold` must be from 0 to 1, not {}",
            self.hold
        );
        self.check_tissue()
    }

    fn check_tissue(&self) -> Result<()> {
        let Self {
            relaxation,
            relaxation_time,
            prestretch,
            pressure,
            toughness,
            ..
        } = *self;
        let yield_strain = self.yield_strain.unwrap_or(f64::INFINITY);
        ensure!(
            (0.0..1.0).contains(&relaxation),
            "`relaxation` must be at least 0 and below 1, not {relaxation}"
        );
        ensure!(
            relaxation_time > 0.0 && relaxation_time.is_finite(),
            "`relaxation_time` must be finite and above 0, not {relaxation_time}"
        );
        ensure!(
            yield_strain > 0.0,
            "`yield_strain` must be above 0, not {yield_strain}"
        );
        for factor in prestretch.to_array() {
            ensure!(
                (0.25..=4.0).contains(&factor),
                "`prestretch` must be from 0.25 to 4, not {factor}"
            );
        }
        ensure!(
            pressure.abs() <= 1e13,
            "`pressure` must be from -1e13 to 1e13 Pa, not {pressure}"
        );
        ensure!(
            (0.0..=1e13).contains(&toughness),
            "`toughness` must be from 0 to 1e13 J/m², not {toughness}"
        );
        Ok(())
    }

    /// Whether its relaxed shape follows the shape that it is held in.
    pub(crate) fn flows(&self) -> bool {
        !self.rigid && (self.relaxation > 0.0 || self.yield_strain.is_some_and(f64::is_finite))
    }

    /// Whether strain is continuous from it to the other, so that one node can average both.
    pub(crate) fn is_continuous_with(&self, other: &Self) -> bool {
        self.young == other.young
            && self.poisson == other.poisson
            && self.prestretch == other.prestretch
    }

    /// Lamé's μ.
    pub(crate) fn shear_modulus(&self) -> f64 {
        self.young / (2.0 * (1.0 + self.poisson))
    }

    /// Lamé's λ + μ, which weighs the volume term.
    pub(crate) fn volume_modulus(&self) -> f64 {
        self.shear_modulus() / (1.0 - 2.0 * self.poisson)
    }
}

/// How the tets with one tag differ from the rest of their body. `None` follows the body.
///
/// ```
/// # use tetskin::{glam::DVec3, mesh::BoxBuilder, *};
/// # let mut body = Body::new(BoxBuilder::new([0.2; 3]).cells([2; 3]).build()?, Material::default())?;
/// let mass = body.mass();
/// let mut bone = Region::default();
/// bone.young = Some(1e6);
/// bone.density = Some(2000.0);
/// body.set_region(0, bone)?;
/// assert!((body.mass() / mass - 2.0).abs() < 1e-9);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Region {
    /// See [`Material::young`].
    pub young: Option<f64>,
    /// See [`Material::poisson`].
    pub poisson: Option<f64>,
    /// See [`Material::density`].
    pub density: Option<f64>,
    /// See [`Material::tear_strain`]. Infinity never tears.
    pub tear_strain: Option<f64>,
    /// See [`Material::rigid`].
    pub rigid: Option<bool>,
    /// See [`Material::relaxation`].
    pub relaxation: Option<f64>,
    /// See [`Material::relaxation_time`].
    pub relaxation_time: Option<f64>,
    /// See [`Material::yield_strain`]. Infinity always springs back.
    pub yield_strain: Option<f64>,
    /// See [`Material::prestretch`].
    pub prestretch: Option<DVec3>,
    /// See [`Material::toughness`].
    pub toughness: Option<f64>,
    /// See [`Material::hold`].
    pub hold: Option<f64>,
}

impl Region {
    pub(crate) fn over(&self, base: Material) -> Material {
        Material {
            young: self.young.unwrap_or(base.young),
            poisson: self.poisson.unwrap_or(base.poisson),
            density: self.density.unwrap_or(base.density),
            tear_strain: self.tear_strain.or(base.tear_strain),
            rigid: self.rigid.unwrap_or(base.rigid),
            relaxation: self.relaxation.unwrap_or(base.relaxation),
            relaxation_time: self.relaxation_time.unwrap_or(base.relaxation_time),
            yield_strain: self.yield_strain.or(base.yield_strain),
            prestretch: self.prestretch.unwrap_or(base.prestretch),
            toughness: self.toughness.unwrap_or(base.toughness),
            hold: self.hold.unwrap_or(base.hold),
            ..base
        }
    }
}

/// A body's material, and the regions that differ from it.
#[derive(Clone, Debug)]
pub(crate) struct Materials {
    pub base: Material,
    pub regions: BTreeMap<Tag, Region>,
    /// The share of the tets' volume that is flesh. It is under 1 if they are a cage around a model.
    pub fill: f64,
    pub strains: RestStrains,
}

impl Materials {
    /// The base, and then each region's.
    pub fn all(&self) -> impl Iterator<Item = Material> {
        let regions = self.regions.values().map(|region| region.over(self.base));
        std::iter::once(self.base).chain(regions)
    }

    pub fn tet_mass(&self, mesh: &TetMesh, tet: TetId) -> f64 {
        self.of(mesh.tet_tag(tet)).density * self.fill * mesh.tet_volume(tet)
    }

    pub fn has_hold(&self) -> bool {
        self.all().any(|material| material.hold > 0.0)
    }

    pub fn has_rigid(&self) -> bool {
        self.base.rigid
            || self
                .regions
                .values()
                .any(|region| region.rigid == Some(true))
    }

    #[inline]
    pub fn is_rigid(&self, tag: Tag) -> bool {
        let own = self.regions.get(&tag).and_then(|region| region.rigid);
        own.unwrap_or(self.base.rigid)
    }

    pub fn can_tear(&self) -> bool {
        self.base.tear_strain.is_some()
            || self
                .regions
                .values()
                .any(|region| region.tear_strain.is_some())
    }

    /// The material of the tets with this tag.
    pub fn of(&self, tag: Tag) -> Material {
        self.regions
            .get(&tag)
            .map_or(self.base, |region| region.over(self.base))
    }
}
