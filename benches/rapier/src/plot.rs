//! Error against cost, on logarithmic axes.

use super::Trial;

const COLORS: [&str; 11] = [
    "#d62839", "#8d6e63", "#4fc3f7", "#1e88e5", "#0d47a1", "#7e57c2", "#ab47bc", "#f48fb1",
    "#000000", "#ef8f00", "#26a69a",
];

pub fn svg(trials: &[Trial]) -> String {
    let x = |milliseconds: f64| 60.0 + 150.0 * (milliseconds / 0.2).log10();
    let y = |error: f64| 330.0 - 100.0 * (error.clamp(1e-3, 1.5) / 1e-3).log10();
    let text = |x: f64, y: f64, anchor: &str, color: &str, text: &str| {
        format!(
            r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}" fill="{color}">{text}</text>"#
        )
    };
    let line = |points: &[(f64, f64)], color: &str, width: f64| {
        let points: Vec<_> = points
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .collect();
        format!(
            r#"<polyline points="{}" fill="none" stroke="{color}" stroke-width="{width}"/>"#,
            points.join(" ")
        )
    };
    let mut parts = vec![
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="380" font-family="sans-serif" font-size="12">"#
            .to_owned(),
        r#"<rect width="720" height="380" fill="white"/>"#.to_owned(),
        text(270.0, 368.0, "middle", "black", "Milliseconds a frame, on one thread"),
        text(520.0, 24.0, "start", "black", "Error in the beam's sag"),
    ];
    for milliseconds in [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0] {
        parts.push(line(
            &[(x(milliseconds), 10.0), (x(milliseconds), 330.0)],
            "#ddd",
            1.0,
        ));
        parts.push(text(
            x(milliseconds),
            346.0,
            "middle",
            "black",
            &milliseconds.to_string(),
        ));
    }
    for percent in [0.1, 1.0, 5.0, 10.0, 100.0] {
        let height = y(percent / 100.0);
        parts.push(line(
            &[(60.0, height), (500.0, height)],
            if percent == 5.0 { "#555" } else { "#ddd" },
            1.0,
        ));
        parts.push(text(
            54.0,
            height + 4.0,
            "end",
            "black",
            &format!("{percent}%"),
        ));
    }
    for (number, series) in trials.chunk_by(|a, b| a.series() == b.series()).enumerate() {
        let color = COLORS[number % COLORS.len()];
        let points: Vec<_> = series
            .iter()
            .map(|trial| (x(trial.milliseconds), y(trial.error)))
            .collect();
        parts.push(line(&points, color, 1.5));
        parts.extend(
            points
                .iter()
                .map(|(x, y)| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3" fill="{color}"/>"#)),
        );
        parts.push(text(
            520.0,
            50.0 + 18.0 * number as f64,
            "start",
            color,
            &series[0].series(),
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}
