//! NumPy's arrays, in and out. All are copies, so none is spoiled by a later cut.

use numpy::{Element, PyArray1, PyArrayDescrMethods, PyArrayMethods, PyReadonlyArrayDyn};
use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use tetskin::Texture;
use tetskin::glam::{DAffine3, DMat4, DQuat, DVec3, EulerRot};
use tetskin::mesh::{MAX_COORDINATE, ParticleId};

use crate::error::{Failure, Result, fail};

pub type Object<'py> = Bound<'py, PyAny>;

/// Stands for a length of any size in a shape.
pub const ANY: usize = usize::MAX;

/// NumPy's letters for some kinds of dtype, and what a message calls them.
struct Kinds {
    letters: &'static [u8],
    name: &'static str,
}

const NUMBERS: Kinds = Kinds {
    letters: b"iuf",
    name: "real numbers",
};
const INTEGERS: Kinds = Kinds {
    letters: b"iu",
    name: "integers",
};
const BOOLEANS: Kinds = Kinds {
    letters: b"b",
    name: "booleans",
};

fn as_array<'py>(value: &Object<'py>, name: &str) -> Result<Bound<'py, PyUntypedArray>> {
    let array = value
        .py()
        .import("numpy")?
        .call_method1("asarray", (value,));
    let array =
        array.map_err(|cause| Failure::new(format!("`{name}` is not an array: {cause}")))?;
    Ok(array.cast_into().map_err(PyErr::from)?)
}

/// The elements row by row, whatever the dtype and the layout were.
fn elements<T: Element + Copy>(
    value: &Object,
    name: &str,
    shape: &[usize],
    kinds: Kinds,
) -> Result<Vec<T>> {
    let array = as_array(value, name)?;
    let mut lengths = array.shape().iter().zip(shape);
    if array.ndim() != shape.len() || !lengths.all(|(&has, &wants)| wants == ANY || has == wants) {
        fail!(
            "`{name}` must have the shape {}, not {}",
            describe(shape),
            describe(array.shape())
        );
    }
    // An empty list is taken for floats.
    if !kinds.letters.contains(&array.dtype().kind()) && !array.is_empty() {
        fail!("`{name}` must hold {}, not {}", kinds.name, array.dtype());
    }
    let converted = array.call_method1("astype", (numpy::dtype::<T>(value.py()),))?;
    let converted: PyReadonlyArrayDyn<T> = converted.extract()?;
    Ok(converted.as_array().iter().copied().collect())
}

fn describe(shape: &[usize]) -> String {
    let word = |&length: &usize| {
        if length == ANY {
            "n".to_owned()
        } else {
            length.to_string()
        }
    };
    match shape {
        [length] => format!("({},)", word(length)),
        _ => format!(
            "({})",
            shape.iter().map(word).collect::<Vec<_>>().join(", ")
        ),
    }
}

pub fn numbers(value: &Object, name: &str, shape: &[usize]) -> Result<Vec<f64>> {
    let numbers: Vec<f64> = elements(value, name, shape, NUMBERS)?;
    let is_in_range = |number: &f64| number.abs() <= MAX_COORDINATE;
    if let Some(number) = numbers.iter().find(|number| !is_in_range(number)) {
        fail!("`{name}` must be finite and within {MAX_COORDINATE:e}, and has {number:e}");
    }
    Ok(numbers)
}

pub fn point(value: &Object, name: &str) -> Result<DVec3> {
    Ok(DVec3::from_slice(&numbers(value, name, &[3])?))
}

pub fn points(value: &Object, name: &str, count: usize) -> Result<Vec<DVec3>> {
    let numbers = numbers(value, name, &[count, 3])?;
    Ok(numbers.chunks(3).map(DVec3::from_slice).collect())
}

/// Three angles as a scene's `rotation` has them, or a quaternion in SciPy's order.
pub fn rotation(value: &Object) -> Result<DQuat> {
    match numbers(value, "rotation", &[ANY])?[..] {
        [x, y, z] => Ok(DQuat::from_euler(
            EulerRot::ZYX,
            z.to_radians(),
            y.to_radians(),
            x.to_radians(),
        )),
        [x, y, z, w] => Ok(DQuat::from_xyzw(x, y, z, w)),
        _ => fail!("`rotation` must be three angles in degrees, or a quaternion (x, y, z, w)"),
    }
}

/// From the 16 numbers of a matrix for column vectors, row by row.
pub fn affine(numbers: &[f64]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_slice(numbers).transpose())
}

/// Indices that are all under `count`.
pub fn indices(value: &Object, name: &str, shape: &[usize], count: usize) -> Result<Vec<u32>> {
    let checked = |index: i64| match u32::try_from(index) {
        Ok(index) if (index as usize) < count => Ok(index),
        _ => fail!("`{name}` has the index {index}, which is out of range for {count}"),
    };
    elements(value, name, shape, INTEGERS)?
        .into_iter()
        .map(checked)
        .collect()
}

/// The flags, if it is an array of booleans.
pub fn mask(value: &Object, name: &str, count: usize) -> Result<Option<Vec<bool>>> {
    let is_mask = BOOLEANS
        .letters
        .contains(&as_array(value, name)?.dtype().kind());
    is_mask
        .then(|| elements(value, name, &[count], BOOLEANS))
        .transpose()
}

pub fn list<'py, T: Element>(py: Python<'py>, items: impl IntoIterator<Item = T>) -> Object<'py> {
    PyArray1::from_iter(py, items).into_any()
}

pub fn particles<'py>(py: Python<'py>, particles: &[ParticleId]) -> Object<'py> {
    list(py, particles.iter().map(|particle| particle.index() as i64))
}

pub fn shaped<'py, T: Element>(
    py: Python<'py>,
    items: Vec<T>,
    shape: &[usize],
) -> Result<Object<'py>> {
    Ok(PyArray1::from_vec(py, items).reshape(shape)?.into_any())
}

pub fn rows<'py, T: Element, const N: usize>(
    py: Python<'py>,
    rows: impl IntoIterator<Item = [T; N]>,
) -> Result<Object<'py>> {
    let rows = Vec::from_iter(rows);
    let shape = [rows.len(), N];
    shaped(py, rows.into_flattened(), &shape)
}

pub fn vector(py: Python<'_>, vector: DVec3) -> Object<'_> {
    list(py, vector.to_array())
}

/// It is read-only, since writing to a copy would seem to change the body and would not.
pub fn vectors<'py>(py: Python<'py>, vectors: &[DVec3]) -> Result<Object<'py>> {
    let array = rows(py, vectors.iter().map(DVec3::to_array))?;
    array.call_method1("setflags", (false,))?;
    Ok(array)
}

pub fn picture<'py>(py: Python<'py>, texture: &Texture) -> Result<Object<'py>> {
    let shape = [texture.height() as usize, texture.width() as usize, 4];
    shaped(py, texture.rgba().to_vec(), &shape)
}
