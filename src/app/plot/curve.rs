//! What one tool has felt over the frames so far, and that as a CSV file.

use std::path::{Path, PathBuf};

use glam::DVec3;

use crate::app::session::{Reading, Session};
use crate::error::{Result, ensure};
use crate::io::{self, column_name};
use crate::scene::setup::{EntryId, Kind};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quantity {
    Force,
    Torque,
    Tension,
}

impl Quantity {
    /// Those that a kind of table reports.
    pub fn of(kind: Kind) -> &'static [Self] {
        match kind {
            Kind::Pin | Kind::Collider => &[Self::Force, Self::Torque],
            Kind::Cut => &[Self::Force],
            Kind::Tie | Kind::Ring => &[Self::Tension],
            _ => &[],
        }
    }

    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn unit(self) -> &'static str {
        match self {
            Self::Force | Self::Tension => "N",
            Self::Torque => "N m",
        }
    }

    /// A tension is along X.
    fn in_reading(self, reading: &Reading) -> DVec3 {
        match self {
            Self::Force => reading.load.force,
            Self::Torque => reading.load.torque,
            Self::Tension => DVec3::X * reading.load.tension,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Signal {
    pub entry: EntryId,
    pub quantity: Quantity,
}

pub(super) struct Sample {
    /// The frame that its step has led to.
    pub frame: u64,
    pub value: DVec3,
    /// In metres. `None` while the tool is not there, and for one that has no place.
    pub depth: Option<f64>,
}

pub(super) struct Curve {
    pub name: String,
    pub quantity: Quantity,
    pub time_step: f64,
    pub samples: Vec<Sample>,
}

impl Curve {
    /// Tables that share a name add up, as they do in a report.
    pub fn of(signal: Signal, session: &Session) -> Self {
        let name = session.label(signal.entry);
        let is_counted = |id, name_key: Option<&str>| id == signal.entry || name_key == Some(&name);
        let entries = session
            .setup()
            .entries()
            .filter(|(id, entry)| is_counted(*id, entry.keys.text("name")));
        let objects: Vec<_> = entries
            .filter_map(|(id, _)| session.stage.item(id)?.object())
            .collect();

        let mut samples = Vec::new();
        let mut places = Vec::new();
        for (frame, readings) in session.trace.rows() {
            let own = readings
                .iter()
                .filter(|reading| objects.contains(&reading.object));
            places.push(own.clone().find_map(|reading| reading.place));
            samples.push(Sample {
                frame,
                value: own.map(|reading| signal.quantity.in_reading(reading)).sum(),
                depth: None,
            });
        }
        measure_depths(&mut samples, &places);
        Self {
            name,
            quantity: signal.quantity,
            time_step: session.time_step(),
            samples,
        }
    }

    pub fn seconds_of(&self, sample: &Sample) -> f64 {
        sample.frame as f64 * self.time_step
    }

    pub fn save(&self, path: &Path, spared: &[PathBuf]) -> Result<()> {
        ensure!(
            io::extension(path) == "csv",
            "a table's name must end in .csv"
        );
        io::check_output(path, spared)?;
        let quantity = self.quantity.word();
        let unit = self.quantity.unit().replace(' ', "");
        let axes: &[_] = if self.quantity == Quantity::Tension {
            &[]
        } else {
            &["x", "y", "z"]
        };
        let mut header = ["frame", "time_s", "depth_m"].map(str::to_owned).to_vec();
        header.push(column_name(&self.name, &format!("{quantity}_{unit}")));
        header.extend(
            axes.iter()
                .map(|axis| column_name(&self.name, &format!("{quantity}_{axis}_{unit}"))),
        );
        io::write_whole(path, |out| {
            let mut csv = csv::Writer::from_writer(out);
            csv.write_record(header)?;
            for sample in &self.samples {
                let depth = sample
                    .depth
                    .map_or(String::new(), |depth| depth.to_string());
                let parts = sample.value.to_array().into_iter().take(axes.len());
                let values = std::iter::once(sample.value.length())
                    .chain(parts)
                    .map(|value| value.to_string());
                csv.write_record(
                    [
                        sample.frame.to_string(),
                        self.seconds_of(sample).to_string(),
                        depth,
                    ]
                    .into_iter()
                    .chain(values),
                )?;
            }
            csv.flush()
        })
    }
}

/// Depth is from where the tool was just before it first felt anything, along the way to where it felt most.
fn measure_depths(samples: &mut [Sample], places: &[Option<DVec3>]) -> Option<()> {
    let first_felt = samples
        .iter()
        .position(|sample| sample.value != DVec3::ZERO)?;
    let origin = places[first_felt.saturating_sub(1)].or(places[first_felt])?;
    let felt = samples
        .iter()
        .zip(places)
        .filter_map(|(sample, &place)| Some((sample.value.length(), place?)));
    let (_, deepest) = felt
        .filter(|&(_, place)| place != origin)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))?;
    let way = (deepest - origin).normalize();
    for (sample, place) in samples.iter_mut().zip(places) {
        sample.depth = place.map(|place| (place - origin).dot(way));
    }
    Some(())
}
