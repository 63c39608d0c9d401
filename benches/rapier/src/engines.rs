//! One clamped beam, in either engine. Neither may sleep, and neither has anything to touch.

use rapier3d::prelude as rapier;
use tetskin::mesh::BoxBuilder;
use tetskin::{Body, BodyId, Material, World};

const YOUNG: f64 = 5e5;
const POISSON: f64 = 0.45;

pub trait Engine {
    fn step(&mut self);
    fn height(&self, particle: usize) -> f64;
}

/// 0.4 x 0.1 x 0.1 m, with six tets to a cell.
pub fn beam(across: u32) -> Body {
    let mesh = BoxBuilder::new([0.4, 0.1, 0.1])
        .cells([4 * across, across, across])
        .build()
        .unwrap();
    let mut material = Material::new(YOUNG, POISSON, 1000.0);
    material.damping = 0.2;
    Body::new(mesh, material).unwrap()
}

pub struct Tetskin {
    world: World,
    beam: BodyId,
}

impl Tetskin {
    pub fn new(beam: &Body, substeps: u32) -> Self {
        let mut world = World::default();
        let mut beam = beam.clone();
        beam.pin_where(|at| at.x < -0.1999);
        let id = world.add(beam);
        world
            .configure(|s| {
                s.ground = None;
                s.substeps = Some(substeps);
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
    Corotational,
    /// With at most so many conjugate-gradient iterations in a substep.
    Fem(usize),
    FemNeoHookean(usize),
}

pub struct Rapier {
    world: rapier::PhysicsWorld,
    beam: rapier::SoftBodyHandle,
}

impl Rapier {
    pub fn new(beam: &Body, method: Method, substeps: u32) -> Self {
        let mesh = beam.mesh();
        let mut world = rapier::PhysicsWorld::new();
        // All that is not needed for a substep of a lone body is off.
        let parameters = &mut world.integration_parameters;
        parameters.num_solver_iterations = substeps as usize;
        parameters.num_internal_stabilization_iterations = 0;
        parameters.soft_bodies.resweep_strain = f32::MAX;
        parameters.soft_bodies.max_extra_substeps = 0;
        let material = rapier::SoftBodyMaterial {
            young_modulus: YOUNG as f32,
            poisson_ratio: POISSON as f32,
            ..Default::default()
        };
        let builder = rapier::SoftBodyBuilder::new(
            mesh.positions()
                .iter()
                .map(|at| at.as_vec3().to_array().into())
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
        .linear_damping(8.0)
        .additional_solver_iterations(0)
        .additional_pgs_iterations(0)
        .self_contacts(false)
        .no_surface_collider()
        .can_sleep(false);
        let mut fem = |builder: rapier::SoftBodyBuilder, model, iterations| {
            parameters.soft_bodies.fem.max_linear_iterations = iterations;
            builder
                .cell_model(model)
                .solver(rapier::SoftBodySolver::Fem)
        };
        let builder = match method {
            Method::EdgesAndVolumes => builder.clone().edges(builder.cell_edges()),
            Method::Corotational => builder.cell_model(rapier::SoftBodyCellModel::Corotational),
            Method::Fem(iterations) => {
                fem(builder, rapier::SoftBodyCellModel::Corotational, iterations)
            }
            Method::FemNeoHookean(iterations) => {
                fem(builder, rapier::SoftBodyCellModel::NeoHookean, iterations)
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
        self.world.soft_bodies[self.beam]
            .particle_position(particle)
            .y
            .into()
    }
}
