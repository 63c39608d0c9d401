//! Surface rings as compute passes, which write straight into a skin's vertex buffer.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DMat4, Mat4, Vec2, Vec4};
use wgpu::BufferUsages as Usage;

use super::gpu::Gpu;
use crate::ring::{Deformer, Pass, Patch};
use crate::{Skin, Vertex};

const WORKGROUP: usize = 64;
const STORAGE_BUFFERS: u32 = 7;

pub(super) struct RingPipelines {
    patch_layout: wgpu::BindGroupLayout,
    emit_layout: wgpu::BindGroupLayout,
    /// In the order of [`Pass`].
    passes: [wgpu::ComputePipeline; 7],
    load: wgpu::ComputePipeline,
    mean_radius: wgpu::ComputePipeline,
    store: wgpu::ComputePipeline,
    emit: wgpu::ComputePipeline,
}

impl RingPipelines {
    /// The most vertices that the adapter can deform, which is none if it has no compute shaders.
    pub fn capacity(gpu: &Gpu) -> usize {
        let limits = gpu.device.limits();
        let bytes = limits.max_storage_buffer_binding_size as usize / (2 * size_of::<Vertex>());
        let threads = limits.max_compute_workgroups_per_dimension as usize * WORKGROUP;
        if limits.max_storage_buffers_per_shader_stage < STORAGE_BUFFERS {
            0
        } else {
            bytes.min(threads)
        }
    }

    pub fn new(gpu: &Gpu) -> Self {
        let device = &gpu.device;
        // A uniform buffer, and then storage buffers.
        let layout = |read_only: &[bool]| {
            let storage = read_only
                .iter()
                .map(|&read_only| wgpu::BufferBindingType::Storage { read_only });
            let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            };
            let entries: Vec<_> = [wgpu::BufferBindingType::Uniform]
                .into_iter()
                .chain(storage)
                .zip(0..)
                .map(entry)
                .collect();
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            })
        };
        let (patch_layout, emit_layout) = (
            layout(&[true, true, true, false, false, true, false]),
            layout(&[true, true, true, false]),
        );
        let pipelines = |source: &str, layout: &wgpu::BindGroupLayout| {
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source: wgpu::ShaderSource::Wgsl(source.into()),
            });
            let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(layout)],
                ..Default::default()
            });
            move |name: &str| {
                device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(name),
                    layout: Some(&layout),
                    module: &module,
                    entry_point: Some(name),
                    compilation_options: Default::default(),
                    cache: None,
                })
            }
        };
        let pass = pipelines(include_str!("../../shaders/ring.wgsl"), &patch_layout);
        Self {
            passes: [
                "tighten",
                "bulge",
                "spread",
                "even_out",
                "smooth_in",
                "smooth_out",
                "preserve",
            ]
            .map(&pass),
            load: pass("load"),
            mean_radius: pass("mean_radius"),
            store: pass("store"),
            emit: pipelines(include_str!("../../shaders/emit.wgsl"), &emit_layout)("emit"),
            patch_layout,
            emit_layout,
        }
    }
}

/// `Wedge` in emit.wgsl.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Wedge {
    tangent: Vec2,
    group: [u32; 2],
    point: u32,
    angle: f32,
}

/// One skin's rings on the adapter. Only the points and the poses are sent in each frame.
pub(super) struct RingBuffers {
    deformer: Arc<Deformer>,
    origin: wgpu::Buffer,
    points: wgpu::Buffer,
    staged: Vec<Vec4>,
    patches: Vec<PatchBuffers>,
    emit: wgpu::BindGroup,
}

struct PatchBuffers {
    settings: wgpu::Buffer,
    poses: wgpu::Buffer,
    /// Each reads the places that the other writes.
    groups: [wgpu::BindGroup; 2],
}

fn storage<T: Pod>(gpu: &Gpu, items: &[T]) -> wgpu::Buffer {
    // A binding cannot be empty.
    let buffer = gpu.buffer(size_of_val(items).max(size_of::<T>()), Usage::STORAGE);
    gpu.queue
        .write_buffer(&buffer, 0, bytemuck::cast_slice(items));
    buffer
}

impl RingBuffers {
    pub fn is_for(&self, deformer: &Arc<Deformer>) -> bool {
        Arc::ptr_eq(&self.deformer, deformer)
    }

    pub fn new(
        skin: &Skin,
        deformer: &Arc<Deformer>,
        vertices: &wgpu::Buffer,
        gpu: &Gpu,
        pipelines: &RingPipelines,
    ) -> Self {
        let shared: Vec<_> = skin.wedge_groups().collect();
        let mut members: Vec<_> = (0..shared.len() as u32).collect();
        members.sort_by_key(|&wedge| shared[wedge as usize].0);
        let (mut wedges, mut start) = (vec![Wedge::zeroed(); shared.len()], 0);
        for group in members.chunk_by(|&a, &b| shared[a as usize].0 == shared[b as usize].0) {
            let range = [start, start + group.len() as u32];
            for wedge in group.iter().map(|&wedge| wedge as usize) {
                let (tangent, point) = (
                    skin.tangent_mixes()[wedge / 3].truncate(),
                    deformer.skin.triangles[wedge / 3][wedge % 3],
                );
                wedges[wedge] = Wedge {
                    tangent,
                    group: range,
                    point,
                    angle: shared[wedge].1,
                };
            }
            start = range[1];
        }
        let vectors = |count: usize| gpu.buffer(count * size_of::<Vec4>(), Usage::STORAGE);
        let (origin, points) = (
            gpu.buffer(size_of::<Vec4>(), Usage::UNIFORM),
            vectors(deformer.skin.rest.len()),
        );
        let bind = |layout, buffers: &[&wgpu::Buffer]| {
            gpu.bind(
                layout,
                &buffers
                    .iter()
                    .map(|buffer| buffer.as_entire_binding())
                    .collect::<Vec<_>>(),
            )
        };
        let patch = |((_, patch), poses): (&(usize, Patch), &Vec<DAffine3>)| {
            let mut nodes = patch.nodes.clone();
            nodes.extend(patch.slices.iter().map(|&links| crate::ring::Node {
                links,
                ..Default::default()
            }));
            let [before, one, other] = [nodes.len(); 3].map(vectors);
            let (settings, poses) = (gpu.buffer(32, Usage::UNIFORM), vectors(4 * poses.len()));
            let (nodes, links) = (storage(gpu, &nodes), storage(gpu, &patch.links));
            let group = |[now, next]: [_; 2]| {
                bind(
                    &pipelines.patch_layout,
                    &[
                        &settings, &nodes, &links, &poses, &points, &before, now, next,
                    ],
                )
            };
            PatchBuffers {
                groups: [[&one, &other], [&other, &one]].map(group),
                settings,
                poses,
            }
        };
        Self {
            patches: deformer
                .patches
                .iter()
                .zip(&skin.ring_work().poses)
                .map(patch)
                .collect(),
            emit: bind(
                &pipelines.emit_layout,
                &[
                    &origin,
                    &storage(gpu, &wedges),
                    &storage(gpu, &members),
                    &points,
                    vertices,
                ],
            ),
            deformer: deformer.clone(),
            staged: Vec::new(),
            origin,
            points,
        }
    }

    pub fn run(&mut self, skin: &Skin, gpu: &Gpu, pipelines: &RingPipelines) {
        let work = skin.ring_work();
        // Single precision is enough near the skin, wherever that is.
        let origin = work.points[self.deformer.skin.triangles[0][0] as usize];
        self.staged.clear();
        self.staged.extend(
            work.points
                .iter()
                .map(|&point| (point - origin).as_vec3().extend(0.0)),
        );
        gpu.queue
            .write_buffer(&self.points, 0, bytemuck::cast_slice(&self.staged));
        gpu.queue.write_buffer(
            &self.origin,
            0,
            bytemuck::bytes_of(&origin.as_vec3().extend(0.0)),
        );

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut compute = encoder.begin_compute_pass(&Default::default());
        let mut dispatch = |pipeline, group, threads: usize| {
            compute.set_pipeline(pipeline);
            compute.set_bind_group(0, group, &[]);
            compute.dispatch_workgroups(threads.div_ceil(WORKGROUP) as u32, 1, 1);
        };
        for (index, ((_, patch), buffers)) in
            self.deformer.patches.iter().zip(&self.patches).enumerate()
        {
            let local = |pose: &DAffine3| {
                DMat4::from(DAffine3::from_translation(-origin) * *pose).as_mat4()
            };
            let poses: Vec<Mat4> = work.poses[index].iter().map(local).collect();
            gpu.queue
                .write_buffer(&buffers.poses, 0, bytemuck::cast_slice(&poses));
            gpu.queue.write_buffer(
                &buffers.settings,
                0,
                bytemuck::bytes_of(&settings(patch, work.progress[index])),
            );

            let (mut turn, nodes) = (1, patch.nodes.len());
            dispatch(&pipelines.load, &buffers.groups[0], nodes);
            for pass in patch.passes() {
                if pass == Pass::Radial {
                    dispatch(
                        &pipelines.mean_radius,
                        &buffers.groups[turn],
                        patch.slices.len(),
                    );
                }
                dispatch(
                    &pipelines.passes[pass as usize],
                    &buffers.groups[turn],
                    nodes,
                );
                turn = 1 - turn;
            }
            dispatch(&pipelines.store, &buffers.groups[turn], nodes);
        }
        dispatch(&pipelines.emit, &self.emit, skin.vertices().len());
        drop(compute);
        gpu.queue.submit([encoder.finish()]);
    }
}

/// `Settings` in ring.wgsl.
fn settings(patch: &Patch, progress: f64) -> [u32; 8] {
    let (tightness, r) = (patch.ring.tightness * progress, &patch.ring.refine);
    let values = [
        tightness,
        r.spread_strength,
        r.radial_blend,
        r.lambda,
        r.mu,
        r.edge_stiffness,
        r.edge_tolerance,
    ];
    std::array::from_fn(|i| {
        values
            .get(i)
            .map_or(patch.slices.len() as u32, |&value| (value as f32).to_bits())
    })
}

#[cfg(test)]
mod tests {
    use glam::{DVec3, Vec3};

    use super::*;
    use crate::mesh::CylinderBuilder;
    use crate::render::Renderer;
    use crate::ring::{Refinement, Ring, Smoothing, Volume};
    use crate::{Blade, Body, CutMode, Look, Material, Scene};

    #[test]
    fn the_adapter_and_the_processor_agree_on_every_stage() {
        let mut scene = Scene::default();
        let mut body = Body::new(
            CylinderBuilder::new(0.05, 0.3)
                .cells(6, 14)
                .build()
                .unwrap(),
            Material::default(),
        )
        .unwrap();
        body.set_motion(DVec3::new(3.0, 9.0, 1.0), DVec3::new(200.0, 50.0, 300.0));
        let rings = [0.0, 0.07].map(|y| {
            body.add_ring(Ring::new([0.004, y, 0.0], [0.1, 1.0, 0.0], 0.038))
                .unwrap()
        });
        let id = scene.add(body, Look::default());
        scene
            .world
            .configure(|settings| settings.ground = None)
            .unwrap();
        scene.world.cut(
            &Blade::sweep(
                [[0.02, 1.0, -1.0], [0.02, 1.0, 1.0]],
                [[0.02, -1.0, -1.0], [0.02, -1.0, 1.0]],
            ),
            CutMode::Exact,
        );
        (0..10).for_each(|_| scene.step());

        let none = Refinement {
            radial: false,
            smoothing: Smoothing::Off,
            edge_length: false,
            ..Refinement::default()
        };
        let stages = [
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
        ];
        let (mut renderer, mut raw) = (Renderer::new().unwrap(), None);
        for (number, refine) in stages.into_iter().enumerate() {
            rings.into_iter().for_each(|ring| {
                scene
                    .world
                    .body_mut(id)
                    .configure_ring(ring, |ring| ring.refine = refine)
                    .unwrap()
            });
            scene.look_mut(id).smooth = number != 3;
            renderer.render(&mut scene, 8, 8).unwrap();
            assert!(
                scene
                    .skins()
                    .all(|(_, skin)| skin.pending_rings().is_some()),
                "the adapter did not run them"
            );
            let computed: Vec<Vertex> = bytemuck::pod_collect_to_vec(
                &renderer.gpu.read(&renderer.bodies[&id].vertices).unwrap(),
            );
            let twin = scene.rebuild_skins().next().unwrap().1.vertices().to_vec();
            let worst = |other: &[Vertex], of: fn(&Vertex) -> Vec3| {
                twin.iter()
                    .zip(other)
                    .map(|(a, b)| of(a).distance(of(b)))
                    .fold(0.0, f32::max)
            };
            let errors = [
                |v: &Vertex| v.position.into(),
                |v: &Vertex| v.normal.into(),
                |v: &Vertex| Vec3::from_slice(&v.tangent),
            ]
            .map(|of| worst(&computed, of));
            println!(
                "stage {number}: {:.1e} of the size, normals {:.1e}, tangents {:.1e}",
                errors[0] / 0.3,
                errors[1],
                errors[2]
            );
            assert!(
                errors[0] < 1e-5 * 0.3 && errors[1] < 1e-3 && errors[2] < 1e-3,
                "{refine:?}: {errors:?}"
            );
            // Or they would agree on a stage that does nothing.
            assert!(
                raw.as_ref()
                    .is_none_or(|raw: &Vec<_>| worst(raw, |v| v.position.into()) > 1e-4),
                "{refine:?}"
            );
            raw.get_or_insert(twin);
        }
    }
}
