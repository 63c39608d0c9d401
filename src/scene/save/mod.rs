//! Saving a scene as it is now: a scene file, with its bodies, textures and models beside it.

mod tetbody;

use std::path::Path;

use glam::DVec3;
use toml::Table;

pub(super) use tetbody::SavedBody;

use super::timeline::Motion;
use super::{Scene, degrees_of};
use crate::error::ensure;
use crate::io::{self, Companions, FileTransaction, Welded};
use crate::mesh::distinct;
use crate::ring::{Ring, RingShape};
use crate::{
    Body, BodyId, Collider, ColliderId, Error, Interior, Layer, NoiseField, PinId, Result, RingId,
    Shape, Skin, Surface,
};

const HEADING: &str = "# Saved by tetskin. It needs the files beside it that it names.\n";

/// A key whose value is `None` is left out.
macro_rules! table {
    ($($key:literal: $value:expr),* $(,)?) => {
        [$(($key, toml::Value::try_from($value).ok())),*]
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value?)))
            .collect::<Table>()
    };
}

struct Saving<'a> {
    scene: &'a Scene,
    transaction: FileTransaction,
    companions: Companions,
}

impl Scene {
    /// Writes a `.toml` that [`open`](Self::open) gives back as it is now, with its cuts, its motion and what is still
    /// to come. Bodies, textures and models go beside it, under its stem. It writes all or nothing.
    ///
    /// ```no_run
    /// let mut scene = tetskin::Scene::open("slices")?;
    /// (0..120).for_each(|_| scene.step());
    /// scene.save("sliced.toml")?;
    /// assert_eq!(tetskin::Scene::open("sliced.toml")?.world.frame(), 120);
    /// # Ok::<(), tetskin::Error>(())
    /// ```
    pub fn save(&mut self, path: impl AsRef<Path>) -> Result<()> {
        self.rebuild_skins().for_each(drop);
        let path = path.as_ref();
        let mut saving = Saving {
            scene: self,
            transaction: FileTransaction::default(),
            companions: Companions::of(path),
        };
        let text = saving.text(path).map_err(|error| error.in_file(path))?;
        // Last, so that it never names a file that is not there yet.
        saving
            .transaction
            .add(path, |out| write!(out, "{HEADING}{text}"))?;
        saving.transaction.commit()
    }

    /// Whether a file is one that `save` wrote, rather than a person.
    #[cfg(feature = "app")]
    pub(crate) fn is_saved_file(path: &Path) -> bool {
        io::extension(path) == "toml"
            && io::read_file(path)
                .is_ok_and(|bytes| bytes.starts_with(HEADING.trim_end().as_bytes()))
    }
}

fn some<T>(list: Vec<T>) -> Option<Vec<T>> {
    Some(list).filter(|list| !list.is_empty())
}

/// So that 0.45 is not written as 0.44999998807907104.
fn short(value: f32) -> f64 {
    value
        .to_string()
        .parse()
        .ok()
        .filter(|&short: &f64| short as f32 == value)
        .unwrap_or(value.into())
}

/// sRGB would not come back to the last digit.
fn color(linear: [f32; 3]) -> Table {
    table! {"linear": linear.map(short)}
}

fn motion_keys(motion: Option<&Motion>) -> Table {
    match motion {
        Some(Motion::Steady(velocity)) if *velocity != DVec3::ZERO => {
            table! {"velocity": velocity.to_array()}
        }
        Some(Motion::Path(keys)) => {
            table! {"path": keys.iter().map(|(frame, at)| [*frame, at.x, at.y, at.z]).collect::<Vec<_>>()}
        }
        _ => Table::new(),
    }
}

fn joined(first: Table, second: Table) -> Table {
    first.into_iter().chain(second).collect()
}

impl Saving<'_> {
    fn text(&mut self, path: &Path) -> Result<String> {
        ensure!(
            io::extension(path) == "toml",
            "a scene's name must end in .toml"
        );
        self.transaction.check(path)?;
        let Scene {
            world,
            camera,
            timeline,
            ..
        } = self.scene;
        let (settings, mut bodies, mut rings) = (world.settings(), Vec::new(), Vec::new());
        for (number, (id, skin)) in self.scene.skins().enumerate() {
            bodies.push(self.body(number, id, world.body(id), skin)?);
            for (ring_id, ring) in world.body(id).rings() {
                rings.push(joined(
                    table! {"body": number},
                    self.ring(rings.len(), (id, ring_id), ring)?,
                ));
            }
        }
        let colliders = world
            .colliders()
            .enumerate()
            .map(|(number, (id, collider))| self.collider(number, id, collider));
        let cuts = timeline
            .cuts
            .iter()
            .filter(|cut| cut.frame + u64::from(cut.frames) > world.frame())
            .map(|cut| {
                let ([a, b], [d, c]) = (cut.blade.before, cut.blade.after);
                let blade = [a, b, c, d].map(|at| at.to_array());
                table! {"frame": cut.frame, "frames": cut.frames, "mode": cut.mode, "blade": blade}
            });
        let whole = table! {
            "format": super::file::FORMAT,
            "world": table! {
                "frame": world.frame(),
                "gravity": settings.gravity.to_array(),
                "substeps": settings.substeps,
                "ground": settings.ground.map_or(toml::Value::from(false), Into::into),
                "friction": settings.friction,
                "sleep": settings.sleep,
            },
            "camera": camera.map(|camera| {
                table! {"eye": camera.eye.to_array(), "target": camera.target.to_array(), "fov": camera.fov}
            }),
            "body": some(bodies),
            "ring": some(rings),
            "collider": some(colliders.collect::<Result<_>>()?),
            "noise": some(world.fields().map(|(_, field)| noise(field)).collect()),
            "cut": some(cuts.collect()),
        };
        toml::to_string(&whole).map_err(Error::invalid)
    }

    fn body(&mut self, number: usize, id: BodyId, body: &Body, skin: &Skin) -> Result<Table> {
        let (name, path) = self.companions.file(&format!("_body{number}.tetbody"));
        let depths = skin
            .depth_grid()
            .ok_or_else(|| Error::invalid("a skin has not been built"))?;
        self.transaction
            .add(&path, |out| tetbody::write(body, depths, out))?;
        let (look, material, label) = (&skin.look, body.material(), format!("body{number}"));
        let mut image = |map: &Option<_>, suffix| {
            map.as_ref()
                .map(|map| {
                    self.companions
                        .image(map, &label, suffix, &mut self.transaction)
                })
                .transpose()
        };
        let [albedo, normal_map, orm_map] = [
            image(&look.albedo, "_color")?,
            image(&look.normal_map, "_normals")?,
            image(&look.orm_map, "_orm_map")?,
        ];
        let layer = |layer: &Layer| {
            table! {
                "color": color(layer.color),
                "vein_color": color(layer.vein_color),
                "thickness": short(layer.thickness),
                "grain": layer.grain.map(short),
            }
        };
        let region = |tag| {
            let (own, tint) = (
                body.regions().get(&tag),
                look.interior.region_colors.get(&tag),
            );
            let crate::Region {
                young,
                poisson,
                density,
                tear_strain,
            } = own.copied().or(tint.map(|_| Default::default()))?;
            Some(table! {
                "tag": tag,
                "young": young,
                "poisson": poisson,
                "density": density,
                "tear_strain": tear_strain,
                "color": tint.copied().map(color),
            })
        };
        let tags = distinct(body.mesh().tets().map(|tet| body.mesh().tet_tag(tet)));
        Ok(table! {
            "mesh": name,
            "young": material.young,
            "poisson": material.poisson,
            "density": material.density,
            "damping": material.damping,
            "drag": material.drag,
            "tear_strain": material.tear_strain,
            "self_collision": body.self_collision(),
            "mask": body.mask(),
            "albedo": albedo,
            "normal_map": normal_map,
            "orm_map": orm_map,
            "uv_storage": look.uv_storage,
            "smooth": look.smooth,
            "crease_angle": short(look.crease_angle),
            "roughness": short(look.roughness),
            "show_rings": look.rings,
            "overlay": look.overlay,
            "wetness": short(look.interior.wetness),
            "seeds": short(look.interior.seeds),
            "layer": some(look.interior.layers.iter().take(Interior::MAX_LAYERS).map(layer).collect()),
            "region": some(tags.into_iter().filter_map(region).collect()),
            "pin": some(self.pins(id, body)),
        })
    }

    /// One that has let go is kept if it has a name, so that a trace keeps its columns.
    fn pins(&self, id: BodyId, body: &Body) -> Vec<Table> {
        let scripts = || {
            self.scene
                .timeline
                .pins
                .iter()
                .filter(move |script| script.body == id)
        };
        let (numbers, named) = (
            body.mesh().particle_numbers(),
            scripts().filter(|script| script.name.is_some()),
        );
        let pin = |pin: PinId| {
            let script = scripts().find(|script| script.pin == pin);
            let keys = table! {
                "name": script.and_then(|script| script.name.as_ref()),
                "until": script.and_then(|script| script.until),
                "particles": body.pinned_particles(pin).iter().map(|&p| numbers[p]).collect::<Vec<_>>(),
            };
            joined(keys, motion_keys(script.map(|script| &script.motion)))
        };
        distinct(body.pins().chain(named.map(|script| script.pin)))
            .into_iter()
            .map(pin)
            .collect()
    }

    fn model(&mut self, model: &Surface, ending: String) -> Result<String> {
        let (name, path) = self.companions.file(&ending);
        Welded::of(model)
            .stage(&path, &mut self.transaction)
            .map(|()| name)
    }

    fn collider(&mut self, number: usize, id: ColliderId, collider: &Collider) -> Result<Table> {
        let script = self
            .scene
            .timeline
            .colliders
            .iter()
            .find(|script| script.collider == id);
        let shape = match collider.shape() {
            Shape::Sphere(radius) => table! {"shape": "sphere", "radius": radius},
            Shape::Capsule { radius, height } => {
                table! {"shape": "capsule", "radius": radius, "height": height}
            }
            Shape::Box(size) => table! {"shape": "box", "size": size.to_array()},
            Shape::Mesh(model) => {
                table! {"shape": "mesh", "mesh": self.model(model, format!("_collider{number}.glb"))?}
            }
        };
        let keys = table! {
            "name": script.and_then(|script| script.name.as_ref()),
            "position": collider.position().to_array(),
            "rotation": degrees_of(collider.rotation()).to_array(),
            "friction": collider.friction(),
        };
        Ok(joined(
            joined(shape, keys),
            motion_keys(script.map(|script| &script.motion)),
        ))
    }

    fn ring(&mut self, number: usize, id: (BodyId, RingId), ring: &Ring) -> Result<Table> {
        let script = self
            .scene
            .timeline
            .rings
            .iter()
            .find(|script| (script.body, script.ring) == id);
        let (shape, mesh) = match &ring.shape {
            RingShape::Band => ("band", None),
            RingShape::Torus => ("torus", None),
            // OBJ keeps every digit, and so the same groove.
            RingShape::Mesh(mesh) => (
                "mesh",
                Some(self.model(mesh.model(), format!("_ring{number}.obj"))?),
            ),
        };
        Ok(table! {
            "name": script.and_then(|script| script.name.as_ref()),
            "mode": ring.mode,
            "shape": shape,
            "mesh": mesh,
            "position": ring.position.to_array(),
            "axis": ring.axis.to_array(),
            "radius": ring.radius,
            "height": ring.height,
            "tightness": ring.tightness,
            "falloff": ring.falloff,
            "bulge": ring.bulge,
            "bulge_width": ring.bulge_width,
            "bulge_side": ring.bulge_side,
            "detail": ring.detail,
            "visible": ring.visible,
            "frame": script.map(|script| script.frame),
            "frames": script.map(|script| script.frames),
            "until": script.and_then(|script| script.until),
            "refine": ring.refine,
        })
    }
}

fn noise(field: &NoiseField) -> Table {
    let noise = field.noise();
    table! {
        "position": noise.position.to_array(),
        "rotation": degrees_of(noise.rotation).to_array(),
        "size": noise.size.to_array(),
        "threshold": noise.threshold.to_array(),
        "force": noise.force,
        "step": noise.step.to_array(),
        "offset": noise.offset.to_array(),
        "offset_speed": noise.offset_speed.to_array(),
        "scale": noise.scale,
        "frequency": noise.frequency,
        "image_size": noise.image_size,
        "seed": noise.seed as i64,
        "mask": noise.mask,
    }
}
