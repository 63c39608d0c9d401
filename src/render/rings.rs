//! Surface rings as compute passes, which write straight into a skin's vertex buffer.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, DVec3, Mat4, Vec2, Vec4};
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use super::ring_pipelines::{RingPipelines, WORKGROUP_SIZE};
use crate::ring::{Deformer, Node, Pass, Patch};
use crate::skin::Skin;

/// `Wedge` in emit.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Wedge {
    tangent: Vec2,
    /// The range, in the list of members, of the wedges that share its normal.
    group: [u32; 2],
    point: u32,
    angle: f32,
}

/// `Frame` in emit.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Frame {
    normal: [f32; 3],
    tangent: [f32; 3],
    tangent_group: u32,
}

/// `Settings` in ring.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    tightness: f32,
    spread_strength: f32,
    radial_blend: f32,
    lambda: f32,
    mu: f32,
    edge_stiffness: f32,
    edge_tolerance: f32,
    slice_count: u32,
}

impl Settings {
    /// `progress` is how far the ring has closed, from 0 to 1.
    fn new(patch: &Patch, progress: f64) -> Self {
        let refine = &patch.ring.refine;
        Self {
            tightness: (patch.ring.tightness * progress) as f32,
            spread_strength: refine.spread_strength as f32,
            radial_blend: refine.radial_blend as f32,
            lambda: refine.lambda as f32,
            mu: refine.mu as f32,
            edge_stiffness: refine.edge_stiffness as f32,
            edge_tolerance: refine.edge_tolerance as f32,
            slice_count: patch.slices.len() as u32,
        }
    }
}

/// One skin's rings on the adapter. Only the points, poses and settings are sent in each frame.
pub(super) struct RingBuffers {
    deformer: Arc<Deformer>,
    /// The place that the points are measured from.
    origin: wgpu::Buffer,
    points: wgpu::Buffer,
    /// The points as they are sent, kept so that a frame need not allocate them.
    staged_points: Vec<Vec4>,
    /// One for each of the deformer's patches.
    patches: Vec<PatchBuffers>,
    emit: wgpu::BindGroup,
}

impl RingBuffers {
    pub fn new(
        skin: &Skin,
        deformer: &Arc<Deformer>,
        vertices: &wgpu::Buffer,
        gpu: &Gpu,
        pipelines: &RingPipelines,
    ) -> Self {
        let origin = gpu.buffer(size_of::<Vec4>(), Usage::UNIFORM);
        let points = storage_for::<Vec4>(gpu, deformer.skin.rest.len());

        let poses = &skin.ring_work().poses;
        debug_assert_eq!(poses.len(), deformer.patches.len());
        let patches = (deformer.patches.iter().zip(poses))
            .map(|(each, poses)| {
                PatchBuffers::new(&each.patch, poses.len(), &points, gpu, pipelines)
            })
            .collect();

        let (wedges, members) = wedges_and_members(skin, deformer);
        let wedges = storage_with(gpu, &wedges);
        let members = storage_with(gpu, &members);
        let frames = storage_with(gpu, &frames_of(skin));
        let buffers = [&origin, &wedges, &members, &points, vertices, &frames];
        let emit = gpu.bind(
            &pipelines.emit_layout,
            &buffers.map(wgpu::Buffer::as_entire_binding),
        );
        Self {
            deformer: deformer.clone(),
            origin,
            points,
            staged_points: Vec::new(),
            patches,
            emit,
        }
    }

    pub fn is_for(&self, deformer: &Arc<Deformer>) -> bool {
        Arc::ptr_eq(&self.deformer, deformer)
    }

    /// Deforms the skin's points by each ring in turn, and makes its vertices from them.
    pub fn run(&mut self, skin: &Skin, gpu: &Gpu, pipelines: &RingPipelines) {
        // Measured from a point of the skin, single precision is enough, wherever the body is.
        let work = skin.ring_work();
        let origin = work.points[self.deformer.skin.triangles[0][0] as usize];
        let local = |&point: &DVec3| (point - origin).as_vec3().extend(0.0);
        self.staged_points.clear();
        self.staged_points.extend(work.points.iter().map(local));
        gpu.write(&self.points, &self.staged_points);
        gpu.write(&self.origin, &[origin.as_vec3().extend(0.0)]);

        let mut encoder = gpu.encoder();
        let mut compute = encoder.begin_compute_pass(&Default::default());
        for (index, each) in self.deformer.patches.iter().enumerate() {
            let patch = &each.patch;
            let buffers = &self.patches[index];
            buffers.write_poses(&work.poses[index], origin, gpu);
            gpu.write(
                &buffers.settings,
                &[Settings::new(patch, work.progress[index])],
            );
            buffers.dispatch_passes(patch, &mut compute, pipelines);
        }
        dispatch(
            &mut compute,
            &pipelines.emit,
            &self.emit,
            skin.vertices().len(),
        );
        drop(compute);
        gpu.queue.submit([encoder.finish()]);
    }
}

/// The skin's wedges, and their indices sorted so that the members of each group are in a row.
fn wedges_and_members(skin: &Skin, deformer: &Deformer) -> (Vec<Wedge>, Vec<u32>) {
    let smoothing: Vec<_> = skin.wedge_groups().collect();
    let group_of = |wedge: u32| smoothing[wedge as usize].group;
    let mut members: Vec<_> = (0..smoothing.len() as u32).collect();
    members.sort_by_key(|&wedge| group_of(wedge));

    let mut wedges = vec![Wedge::zeroed(); smoothing.len()];
    let mut start = 0;
    for group in members.chunk_by(|&a, &b| group_of(a) == group_of(b)) {
        let end = start + group.len() as u32;
        for wedge in group.iter().map(|&wedge| wedge as usize) {
            let triangle = wedge / 3;
            wedges[wedge] = Wedge {
                tangent: skin.tangent_mixes()[triangle].truncate(),
                group: [start, end],
                point: deformer.skin.triangles[triangle][wedge % 3],
                angle: smoothing[wedge].angle,
            };
        }
        start = end;
    }
    (wedges, members)
}

/// One for each wedge if the skin's tangents are MikkTSpace's, and otherwise none.
fn frames_of(skin: &Skin) -> Vec<Frame> {
    let wedges = skin.framed_wedges().iter();
    wedges
        .map(|wedge| Frame {
            normal: wedge.frame.normal.into(),
            tangent: wedge.frame.tangent.into(),
            tangent_group: wedge.tangent_group,
        })
        .collect()
}

/// One ring's patch on the adapter.
struct PatchBuffers {
    settings: wgpu::Buffer,
    poses: wgpu::Buffer,
    /// The nodes' places are double-buffered: each group reads those that the other writes.
    groups: [wgpu::BindGroup; 2],
}

impl PatchBuffers {
    fn new(
        patch: &Patch,
        pose_count: usize,
        points: &wgpu::Buffer,
        gpu: &Gpu,
        pipelines: &RingPipelines,
    ) -> Self {
        // The slices follow the nodes in one list, so that they need no binding of their own.
        let mut nodes = patch.nodes.clone();
        nodes.extend(patch.slices.iter().map(|&links| Node {
            links,
            ..Default::default()
        }));
        let before = storage_for::<Vec4>(gpu, nodes.len());
        let front = storage_for::<Vec4>(gpu, nodes.len());
        let back = storage_for::<Vec4>(gpu, nodes.len());
        let settings = gpu.buffer(size_of::<Settings>(), Usage::UNIFORM);
        let poses = storage_for::<Mat4>(gpu, pose_count);
        let nodes = storage_with(gpu, &nodes);
        let links = storage_with(gpu, &patch.links);

        let group = |now, next| {
            let buffers = [
                &settings, &nodes, &links, &poses, points, &before, now, next,
            ];
            gpu.bind(
                &pipelines.patch_layout,
                &buffers.map(wgpu::Buffer::as_entire_binding),
            )
        };
        let groups = [group(&front, &back), group(&back, &front)];
        Self {
            settings,
            poses,
            groups,
        }
    }

    /// Sends the ring's pose on each piece, measured from `origin`.
    fn write_poses(&self, poses: &[DAffine3], origin: DVec3, gpu: &Gpu) {
        let to_local = DAffine3::from_translation(-origin);
        let local = |pose: &DAffine3| DMat4::from(to_local * *pose).as_mat4();
        let poses: Vec<Mat4> = poses.iter().map(local).collect();
        gpu.write(&self.poses, &poses);
    }

    /// Loads the patch's nodes from the skin's points, runs its passes, and stores them back.
    fn dispatch_passes(
        &self,
        patch: &Patch,
        compute: &mut wgpu::ComputePass,
        pipelines: &RingPipelines,
    ) {
        let nodes = patch.nodes.len();
        let [mut group, mut next_group] = self.groups.each_ref();
        dispatch(compute, &pipelines.load, group, nodes);
        std::mem::swap(&mut group, &mut next_group);
        for pass in patch.passes() {
            if pass == Pass::Radial {
                dispatch(compute, &pipelines.mean_radius, group, patch.slices.len());
            }
            dispatch(compute, &pipelines.passes[pass as usize], group, nodes);
            std::mem::swap(&mut group, &mut next_group);
        }
        dispatch(compute, &pipelines.store, group, nodes);
    }
}

fn dispatch(
    compute: &mut wgpu::ComputePass,
    pipeline: &wgpu::ComputePipeline,
    group: &wgpu::BindGroup,
    threads: usize,
) {
    compute.set_pipeline(pipeline);
    compute.set_bind_group(0, group, &[]);
    compute.dispatch_workgroups(threads.div_ceil(WORKGROUP_SIZE) as u32, 1, 1);
}

/// A storage buffer with room for so many items.
fn storage_for<T>(gpu: &Gpu, count: usize) -> wgpu::Buffer {
    gpu.buffer(count * size_of::<T>(), Usage::STORAGE)
}

/// A storage buffer that holds these items.
fn storage_with<T: Pod>(gpu: &Gpu, items: &[T]) -> wgpu::Buffer {
    // A binding cannot be empty.
    let buffer = storage_for::<T>(gpu, items.len().max(1));
    gpu.write(&buffer, items);
    buffer
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use crate::cut::{Blade, CutMode};
    use crate::mesh::CylinderBuilder;
    use crate::render::Renderer;
    use crate::ring::RingId;
    use crate::ring::{Refinement, Ring, Smoothing, Volume};
    use crate::scene::Scene;
    use crate::sim::{Body, Material};
    use crate::skin::{Look, Tangents, Vertex};
    use crate::world::BodyId;

    const LIMB_LENGTH: f64 = 0.3;

    /// A limb with two rings, cut along its length and tumbling far from where it began.
    fn tumbling_limb() -> (Scene, BodyId, [RingId; 2]) {
        let mesh = CylinderBuilder::new(0.05, LIMB_LENGTH)
            .cells(6, 14)
            .build()
            .unwrap();
        let mut body = Body::new(mesh, Material::default()).unwrap();
        body.set_motion(DVec3::new(3.0, 9.0, 1.0), DVec3::new(200.0, 50.0, 300.0));
        let rings = [0.0, 0.07].map(|y| {
            let ring = Ring::new([0.004, y, 0.0], [0.1, 1.0, 0.0], 0.038);
            body.add_ring(ring).unwrap()
        });
        let mut scene = Scene::default();
        let id = scene.add(body, Look::default());
        scene
            .world
            .configure(|settings| settings.ground = None)
            .unwrap();
        let blade = Blade::sweep(
            [[0.02, 1.0, -1.0], [0.02, 1.0, 1.0]],
            [[0.02, -1.0, -1.0], [0.02, -1.0, 1.0]],
        );
        scene.world.cut(&blade, CutMode::Exact);
        for _ in 0..10 {
            scene.step();
        }
        (scene, id, rings)
    }

    /// No refinement first, then each stage alone, then all together.
    fn stages() -> [Refinement; 8] {
        let none = Refinement {
            radial: false,
            smoothing: Smoothing::Off,
            edge_length: false,
            ..Refinement::default()
        };
        [
            Refinement {
                enabled: false,
                ..none
            },
            Refinement {
                spread: true,
                ..none
            },
            Refinement {
                spread: true,
                spread_bulge: true,
                ..none
            },
            Refinement {
                radial: true,
                ..none
            },
            Refinement {
                smoothing: Smoothing::Taubin,
                ..none
            },
            Refinement {
                smoothing: Smoothing::Laplacian,
                volume: Volume::Bounds,
                ..none
            },
            Refinement {
                edge_length: true,
                ..none
            },
            Refinement {
                spread: true,
                ..Refinement::default()
            },
        ]
    }

    /// The greatest distance between two lists' values of one attribute.
    fn worst_error(a: &[Vertex], b: &[Vertex], attribute: fn(&Vertex) -> &[f32]) -> f32 {
        let value = |vertex| Vec3::from_slice(attribute(vertex));
        let errors = a.iter().zip(b).map(|(a, b)| value(a).distance(value(b)));
        errors.fold(0.0, f32::max)
    }

    #[test]
    fn the_adapter_and_the_processor_agree_on_every_stage() {
        let (mut scene, id, rings) = tumbling_limb();
        let mut renderer = Renderer::new().unwrap();
        let mut unrefined: Option<Vec<Vertex>> = None;
        for (number, refine) in stages().into_iter().enumerate() {
            for ring in rings {
                let body = scene.world.body_mut(id);
                body.configure_ring(ring, |ring| ring.refine = refine)
                    .unwrap();
            }
            // One stage tries flat shading too, and one MikkTSpace's tangents.
            scene.look_mut(id).smooth = number != 3;
            scene.look_mut(id).tangents = match number {
                4 => Tangents::MikkTSpace,
                _ => Tangents::Auto,
            };
            renderer.render(&mut scene, 8, 8).unwrap();
            assert!(
                scene
                    .skins()
                    .all(|(_, skin)| skin.pending_rings().is_some()),
                "the adapter did not run them"
            );
            let computed = renderer.read_vertices(id).unwrap();
            let (_, skin) = scene.rebuild_skins().next().unwrap();
            let expected = skin.vertices();

            let position = worst_error(expected, &computed, |v| &v.position) / LIMB_LENGTH as f32;
            let normal = worst_error(expected, &computed, |v| &v.normal);
            let tangent = worst_error(expected, &computed, |v| &v.tangent);
            println!(
                "stage {number}: {position:.1e} of the size, normals {normal:.1e}, tangents {tangent:.1e}"
            );
            assert!(position < 1e-5, "{refine:?}: {position}");
            assert!(normal < 1e-3, "{refine:?}: {normal}");
            assert!(tangent < 1e-3, "{refine:?}: {tangent}");

            // The two would also agree on a stage that does nothing, so each must move the skin.
            match &unrefined {
                Some(unrefined) => {
                    let moved = worst_error(expected, unrefined, |v| &v.position);
                    assert!(moved > 1e-4, "{refine:?}");
                }
                None => unrefined = Some(expected.to_vec()),
            }
        }
    }
}
