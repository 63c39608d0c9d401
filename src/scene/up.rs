//! Which of a file's axes points up.

use glam::{DAffine3, DMat3, DVec3};
use serde::{Deserialize, Serialize};

/// The axis that points up in a file. Ours is Y; Blender, CAD and most scanners have Z.
///
/// ```
/// use tetskin::{Surface, Up, glam::DVec3};
///
/// let mut spire = Surface::new([[DVec3::ZERO, DVec3::X, DVec3::Z * 9.0]])?;
/// spire.transform(Up::Z.to_upright())?;
/// assert_eq!(spire.bounds().max.y, 9.0);
/// # Ok::<(), tetskin::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[non_exhaustive]
pub enum Up {
    /// +X.
    #[serde(rename = "x", alias = "X")]
    X,
    /// +Y, which needs no turn.
    #[default]
    #[serde(rename = "y", alias = "Y")]
    Y,
    /// +Z. The file's -Y becomes +Z, as in Blender's own exports.
    #[serde(rename = "z", alias = "Z")]
    Z,
    /// -X.
    #[serde(rename = "-x", alias = "-X")]
    MinusX,
    /// -Y, as from a camera's coordinates.
    #[serde(rename = "-y", alias = "-Y")]
    MinusY,
    /// -Z.
    #[serde(rename = "-z", alias = "-Z")]
    MinusZ,
}

impl Up {
    /// Each axis, with its name in a scene file or on the command line.
    pub(crate) const ALL: [(&str, Self); 6] = [
        ("x", Self::X),
        ("y", Self::Y),
        ("z", Self::Z),
        ("-x", Self::MinusX),
        ("-y", Self::MinusY),
        ("-z", Self::MinusZ),
    ];

    /// The turn about the origin that brings this axis to +Y. It rounds nothing.
    pub fn to_upright(self) -> DAffine3 {
        // Where the file's X and Y go.
        let [x, y] = match self {
            Self::X => [DVec3::Y, DVec3::NEG_X],
            Self::Y => [DVec3::X, DVec3::Y],
            Self::Z => [DVec3::X, DVec3::NEG_Z],
            Self::MinusX => [DVec3::NEG_Y, DVec3::X],
            Self::MinusY => [DVec3::X, DVec3::NEG_Y],
            Self::MinusZ => [DVec3::X, DVec3::Z],
        };
        DAffine3::from_mat3(DMat3::from_cols(x, y, x.cross(y)))
    }
}
