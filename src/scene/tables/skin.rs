//! A body's `skin`.

use std::path::PathBuf;

use super::source::Source;
use crate::error::{Error, Result, ensure};
use crate::scene::asset::{Asset, Request};
use crate::scene::builtin;
use crate::surface::{Surface, Texture};

/// What a body is drawn with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum SkinKey<'a> {
    Boundary,
    /// The model that its `mesh` names.
    Model,
    File(&'a str),
}

/// A model that a body's `skin` names.
pub(super) struct SkinFile {
    pub model: Surface,
    pub inputs: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl<'a> SkinKey<'a> {
    pub fn of(value: Option<&'a str>, source: &Source) -> Result<Self> {
        Ok(match value {
            None | Some("boundary") => Self::Boundary,
            Some("model") => Self::Model,
            Some(name) => {
                ensure!(
                    name.contains('.')
                        || name.starts_with(builtin::PREFIX)
                        || source.given(name).is_some(),
                    "`skin` must be \"boundary\", \"model\" or a model's file, not {name:?}"
                );
                Self::File(name)
            }
        })
    }

    /// Loads a body's mesh by `load`, and gives it this skin.
    pub fn load_asset(
        self,
        mut request: Request,
        source: &Source,
        load: impl FnOnce(&Request) -> Result<Asset>,
    ) -> Result<Asset> {
        request.meshing.cage = self != Self::Boundary;
        let Self::File(name) = self else {
            let asset = load(&request)?;
            ensure!(
                self == Self::Boundary || asset.model.is_some(),
                "`skin` can be \"model\" only if `mesh` names a surface model. Over a tet mesh, give \
                 it the model's file"
            );
            return Ok(asset);
        };

        // The parts that are chosen, and the image that is asked for, are those of what is seen.
        let of_skin = Request {
            parts: std::mem::take(&mut request.parts),
            skip: std::mem::take(&mut request.skip),
            albedo: request.albedo.clone(),
            ..Request::default()
        };
        let file = SkinFile::load(name, &of_skin, source)?;
        let mut asset = load(&request)?;
        asset.inputs.extend(file.inputs);
        asset.warnings.extend(file.warnings);
        asset.model = Some(file.model);
        Ok(asset)
    }
}

impl SkinFile {
    pub fn load(name: &str, request: &Request, source: &Source) -> Result<Self> {
        let read = || {
            let mut model = request.choose_parts(&source.model(name)?)?;
            if let Some(image) = &request.albedo {
                model.set_albedo(Texture::load(image)?)?;
            }
            Ok(model)
        };
        let model = read().map_err(|error: Error| error.at("`skin`"))?;
        let warnings = model.warnings().iter();
        Ok(Self {
            warnings: warnings.map(|text| format!("{name}: {text}")).collect(),
            inputs: model.files.clone(),
            model,
        })
    }
}
