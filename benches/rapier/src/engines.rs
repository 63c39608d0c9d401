//! One clamped beam, in either engine. Neither may sleep, and neither has anything to touch.

use rapier3d::prelude as rapier;
use tetskin::glam::DVec3;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, BodyId, Element, Material, Surface, World, meshing};

const YOUNG: f64 = 5e5;
const POISSON: f64 = 0.45;
/// A tenth of the Earth's, so that the sag is small enough for linear elasticity to give the true one.
const GRAVITY: f64 = 0.981;

/// Rapier's beam is in decimetres, since it takes a tet of under about 0.1 ml in metres for a flat one.
const RAPIER_SCALE: f64 = 10.0;

pub trait Engine {
    fn step(&mut self);
    fn height(&self, particle: usize) -> f64;
}

/// How the beam of 0.4 x 0.1 x 0.1 m is divided.
#[derive(Clone, Copy)]
pub enum Mesh {
    /// So many cells across, with six tets to a cell.
    Regular(u32),
    /// By `tetrahedralize`, with this budget of tets.
    Generated(usize),
}

pub fn beam(mesh: Mesh) -> Body {
    let regular = |across: u32| {
        BoxBuilder::new([0.4, 0.1, 0.1])
            .cells([4 * across, across, across])
            .build()
            .unwrap()
    };
    let mesh = match mesh {
        Mesh::Regular(across) => regular(across),
        Mesh::Generated(tets) => {
            let mut options = meshing::Options::default();
            options.tets = tets;
            let surface = Surface::of_boundary(&regular(1));
            meshing::tetrahedralize(&surface, &options).unwrap().mesh
        }
    };
    let mut material = Material::new(YOUNG, POISSON, 1000.0);
    material.damping = 0.25;
    Body::new(mesh, material).unwrap()
}

pub struct Tetskin {
    world: World,
    beam: BodyId,
}

impl Tetskin {
    pub fn new(beam: &Body, element: Element, substeps: Option<u32>) -> Self {
        let mut world = World::default();
        let mut beam = beam.clone();
        let mut material = beam.material();
        material.element = element;
        beam.set_material(material).unwrap();
        beam.pin_where(|at| at.x < -0.1999);
        let id = world.add(beam);
        world
            .configure(|s| {
                s.ground = None;
                s.gravity = DVec3::NEG_Y * GRAVITY;
                s.substeps = substeps;
                s.sleep = false;
            })
            .unwrap();
        Self { world, beam: id }
    }
}

impl Engine for Tetskin {
    fn step(&mut self) {
        self.world.step();
    }

    fn height(&self, particle: usize) -> f64 {
        self.world.body(self.beam).positions()[particle].y
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Method {
    EdgesAndVolumes,
    /// With at most so many conjugate-gradient iterations in a substep.
    Fem(usize),
}

pub struct Rapier {
    world: rapier::PhysicsWorld,
    beam: rapier::SoftBodyHandle,
}

impl Rapier {
    pub fn new(beam: &Body, method: Method, substeps: u32) -> Self {
        let mesh = beam.mesh();
        let mut world = rapier::PhysicsWorld::new();
        world.gravity = [0.0, (-GRAVITY * RAPIER_SCALE) as f32, 0.0].into();
        // All that is not needed for a substep of a lone body is off.
        let parameters = &mut world.integration_parameters;
        parameters.num_solver_iterations = substeps as usize;
        parameters.num_internal_stabilization_iterations = 0;
        parameters.soft_bodies.resweep_strain = f32::MAX;
        parameters.soft_bodies.max_extra_substeps = 0;
        let material = rapier::SoftBodyMaterial {
            young_modulus: (YOUNG / RAPIER_SCALE) as f32,
            poisson_ratio: POISSON as f32,
            ..Default::default()
        };
        let builder = rapier::SoftBodyBuilder::new(
            mesh.positions()
                .iter()
                .map(|at| (at * RAPIER_SCALE).as_vec3().to_array().into())
                .collect(),
        )
        .cells(
            mesh.tets()
                .map(|tet| mesh.corners(tet).map(|p| p.index() as u32))
                .collect(),
        )
        .masses(beam.masses().iter().map(|&mass| mass as f32).collect())
        .pinned_particles(
            mesh.particles()
                .filter(|&p| mesh.positions()[p].x < -0.1999)
                .map(|p| p.index() as u32),
        )
        .material(material)
        .linear_damping(16.0)
        .additional_solver_iterations(0)
        .additional_pgs_iterations(0)
        .self_contacts(false)
        .no_surface_collider()
        .can_sleep(false);
        let builder = match method {
            Method::EdgesAndVolumes => builder.clone().edges(builder.cell_edges()),
            Method::Fem(iterations) => {
                parameters.soft_bodies.fem.max_linear_iterations = iterations;
                builder
                    .cell_model(rapier::SoftBodyCellModel::Corotational)
                    .solver(rapier::SoftBodySolver::Fem)
            }
        };
        let handle = world.insert_soft_body(builder);
        Self {
            world,
            beam: handle,
        }
    }
}

impl Engine for Rapier {
    fn step(&mut self) {
        self.world.step();
    }

    fn height(&self, particle: usize) -> f64 {
        let position = self.world.soft_bodies[self.beam].particle_position(particle);
        f64::from(position.y) / RAPIER_SCALE
    }
}
