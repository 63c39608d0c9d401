//! Error against cost, on logarithmic axes.

use crate::trials::Series;

const COLORS: [&str; 9] = [
    "#d62839", "#ef6c00", "#ad1457", "#8d6e63", "#26a69a", "#4fc3f7", "#1e88e5", "#0d47a1",
    "#7e57c2",
];

pub fn svg(all: &[Series]) -> String {
    let x = |milliseconds: f64| 60.0 + 100.0 * (milliseconds / 0.04).log10();
    let y = |error: f64| 330.0 - 100.0 * (error.abs().clamp(1e-3, 1.5) / 1e-3).log10();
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
        text(520.0, 24.0, "start", "black", "Error against the true solid"),
    ];
    for milliseconds in [0.1, 1.0, 10.0, 100.0, 1000.0] {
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
    for (number, series) in all.iter().enumerate() {
        let color = COLORS[number % COLORS.len()];
        let points: Vec<_> = series
            .trials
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
            &series.name,
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}
