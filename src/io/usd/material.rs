//! A material as a network of `UsdPreviewSurface` and its textures.

use glam::{Affine2, Vec3, Vec4};

use super::mesh::uv_name;
use super::text::{Tuple, string};
use crate::error::Result;
use crate::io::companions::Companions;
use crate::io::whole_file::FileTransaction;
use crate::surface::{AlphaMode, DEFAULT_ROUGHNESS, Filter, Map, SurfaceMaterial, Wrap};

const CHANNELS: [&str; 4] = ["r", "g", "b", "a"];

/// A material as the triangles of one mesh have it.
#[derive(Clone, PartialEq)]
pub(super) struct Paint {
    pub material: SurfaceMaterial,
    /// What multiplies its texture.
    pub tint: Vec3,
    /// Whether the mesh has vertex colours, which have that tint in them.
    pub has_colors: bool,
}

/// The text of one material, as it is put together.
pub(super) struct Network<'a> {
    /// The material's path on the stage.
    path: &'a str,
    paint: &'a Paint,
    companions: &'a mut Companions,
    transaction: &'a mut FileTransaction,
    /// Those of the surface's shader.
    inputs: Vec<String>,
    shaders: Vec<Shader>,
}

struct Shader {
    name: String,
    kind: &'static str,
    attributes: Vec<String>,
}

/// What a texture's values are multiplied by, and what is then added.
struct Range {
    scale: Vec4,
    bias: Vec4,
}

impl Range {
    fn times(scale: Vec4) -> Self {
        Self {
            scale,
            bias: Vec4::ZERO,
        }
    }
}

impl<'a> Network<'a> {
    /// Gives the prim of a material at this path, and stages its images.
    pub fn text_of(
        paint: &'a Paint,
        path: &'a str,
        companions: &'a mut Companions,
        transaction: &'a mut FileTransaction,
    ) -> Result<String> {
        let mut network = Self {
            path,
            paint,
            companions,
            transaction,
            inputs: Vec::new(),
            shaders: Vec::new(),
        };
        network.add_color()?;
        network.add_normal_and_occlusion()?;
        let material = &paint.material;
        network.add_value(
            "roughness",
            material.roughness,
            &material.roughness_map,
            DEFAULT_ROUGHNESS,
        )?;
        network.add_value("metallic", material.metal, &material.metal_map, 0.0)?;
        let alpha = &material.alpha;
        if alpha.mode != AlphaMode::Opaque {
            network.add_value("opacity", Some(alpha.factor), &alpha.map, 1.0)?;
        }
        if let AlphaMode::Mask { cutoff } = alpha.mode {
            network
                .inputs
                .push(format!("float inputs:opacityThreshold = {cutoff}"));
        }
        Ok(network.text())
    }

    fn add_color(&mut self) -> Result<()> {
        let Paint {
            material,
            tint,
            has_colors,
        } = self.paint;
        let input = if let Some(map) = &material.albedo {
            let texture = self.add_texture("color", map, Range::times(tint.extend(1.0)))?;
            format!(".connect = <{texture}.outputs:rgb>")
        } else if *has_colors {
            let attributes = [
                r#"string inputs:varname = "displayColor""#,
                "float3 outputs:result",
            ];
            let reader = self.add_shader(
                "colors",
                "UsdPrimvarReader_float3",
                attributes.map(String::from),
            );
            format!(".connect = <{reader}.outputs:result>")
        } else {
            format!(" = {}", Tuple(tint.to_array()))
        };
        self.inputs
            .push(format!("color3f inputs:diffuseColor{input}"));
        Ok(())
    }

    fn add_normal_and_occlusion(&mut self) -> Result<()> {
        if let Some(map) = &self.paint.material.normal {
            let reach = Vec4::new(map.strength, map.strength, 1.0, 0.0);
            let range = Range {
                scale: (2.0 * reach).with_w(1.0),
                bias: Vec4::ZERO - reach,
            };
            let texture = self.add_texture("normal", map, range)?;
            self.inputs.push(format!(
                "normal3f inputs:normal.connect = <{texture}.outputs:rgb>"
            ));
        }
        if let Some(map) = &self.paint.material.occlusion {
            let range = Range {
                scale: Vec4::splat(map.strength),
                bias: Vec4::splat(1.0 - map.strength),
            };
            self.add_channel("occlusion", map, range)?;
        }
        Ok(())
    }

    /// A factor multiplies its map.
    fn add_value(
        &mut self,
        name: &str,
        factor: Option<f32>,
        map: &Option<Map>,
        usual: f32,
    ) -> Result<()> {
        match map {
            Some(map) => {
                self.add_channel(name, map, Range::times(Vec4::splat(factor.unwrap_or(1.0))))?;
            }
            None => {
                self.inputs
                    .push(format!("float inputs:{name} = {}", factor.unwrap_or(usual)));
            }
        }
        Ok(())
    }

    fn add_channel(&mut self, name: &str, map: &Map, range: Range) -> Result<()> {
        let texture = self.add_texture(name, map, range)?;
        let channel = CHANNELS[map.channel];
        self.inputs.push(format!(
            "float inputs:{name}.connect = <{texture}.outputs:{channel}>"
        ));
        Ok(())
    }

    /// Gives the path of the texture's shader.
    fn add_texture(&mut self, name: &str, map: &Map, range: Range) -> Result<String> {
        // The shader cannot ask for nearest filtering, so the image must have the squares in it.
        let image = match map.filter {
            Filter::Nearest => map.texture.enlarged(),
            Filter::Linear => map.texture.clone(),
        };
        let label = self.path.rsplit('/').next().unwrap_or_default();
        let file = self
            .companions
            .image(&image, label, &format!("_{name}"), self.transaction)?;
        let space = if name == "color" { "sRGB" } else { "raw" };
        let [wrap_s, wrap_t] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => "repeat",
            Wrap::Clamp => "clamp",
            Wrap::Mirror => "mirror",
        });
        let mut attributes = vec![
            // A companion's name is a plain word, with nothing to escape.
            format!("asset inputs:file = @./{file}@"),
            format!(r#"token inputs:sourceColorSpace = "{space}""#),
            format!(r#"token inputs:wrapS = "{wrap_s}""#),
            format!(r#"token inputs:wrapT = "{wrap_t}""#),
            format!("float4 inputs:scale = {}", Tuple(range.scale.to_array())),
            format!("float4 inputs:bias = {}", Tuple(range.bias.to_array())),
            format!(
                "float2 inputs:st.connect = <{}.outputs:result>",
                self.add_uvs(name, map)
            ),
            "float3 outputs:rgb".to_owned(),
        ];
        attributes.extend(CHANNELS.map(|channel| format!("float outputs:{channel}")));
        Ok(self.add_shader(name, "UsdUVTexture", attributes))
    }

    /// Gives the path of the shader that has a map's UVs.
    fn add_uvs(&mut self, name: &str, map: &Map) -> String {
        let attributes = [
            format!(r#"string inputs:varname = "{}""#, uv_name(map.uv_set)),
            "float2 outputs:result".to_owned(),
        ];
        let reader = self.add_shader(
            &format!("{name}_uvs"),
            "UsdPrimvarReader_float2",
            attributes,
        );
        let transform = self.paint.material.written_transform(map);
        if transform == Affine2::IDENTITY {
            return reader;
        }
        let (scale, angle, offset) = transform.to_scale_angle_translation();
        let attributes = [
            format!("float2 inputs:in.connect = <{reader}.outputs:result>"),
            format!("float2 inputs:scale = {}", Tuple(scale.to_array())),
            format!("float inputs:rotation = {}", angle.to_degrees()),
            format!("float2 inputs:translation = {}", Tuple(offset.to_array())),
            "float2 outputs:result".to_owned(),
        ];
        self.add_shader(&format!("{name}_transform"), "UsdTransform2d", attributes)
    }

    /// Gives its path.
    fn add_shader(
        &mut self,
        name: &str,
        kind: &'static str,
        attributes: impl Into<Vec<String>>,
    ) -> String {
        self.shaders.push(Shader {
            name: name.to_owned(),
            kind,
            attributes: attributes.into(),
        });
        format!("{}/{name}", self.path)
    }

    fn text(mut self) -> String {
        let mut attributes = std::mem::take(&mut self.inputs);
        attributes.push("token outputs:surface".to_owned());
        let surface = self.add_shader("surface", "UsdPreviewSurface", attributes);
        let identifier = self.path.rsplit('/').next().unwrap_or_default();
        let name = string(&self.paint.material.name);
        let mut lines = vec![
            format!(r#"def Material "{identifier}" (displayName = {name})"#),
            "{".to_owned(),
            format!("    token outputs:surface.connect = <{surface}.outputs:surface>"),
        ];
        for Shader {
            name,
            kind,
            attributes,
        } in &self.shaders
        {
            lines.push(format!(r#"    def Shader "{name}""#));
            lines.push("    {".to_owned());
            lines.push(format!(r#"        uniform token info:id = "{kind}""#));
            lines.extend(attributes.iter().map(|line| format!("        {line}")));
            lines.push("    }".to_owned());
        }
        lines.push("}".to_owned());
        format!("        {}\n", lines.join("\n        "))
    }
}
