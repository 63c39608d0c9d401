//! Opening the window, or saying why it cannot be opened.

use std::panic::{self, AssertUnwindSafe};
use std::path::Path;
use std::sync::{Arc, mpsc};

use eframe::egui_wgpu::WgpuSetup;
use eframe::{NativeOptions, egui};

use super::opening;
use super::recent::Recent;
use super::rescue::WatchedApp;
use super::state::App;
use super::viewport::Viewport;
use super::widgets::ACCENT;
use super::workspace::Workspace;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::render::{DeviceWatch, Gpu, NO_ADAPTER};
use crate::scene::Up;

const NO_DISPLAY: &str = "The app needs a desktop (DISPLAY or WAYLAND_DISPLAY) and its libraries: on Debian and \
    Ubuntu, `apt install libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0`. \
    `tetskin run` needs no display";

pub(crate) fn run(file: &Path, up: Option<Up>) -> Result<()> {
    let opened = opening::open(file, up, Progress::default())?;
    let mut recent = Recent::load();
    recent.add(file);
    let options = window_options();

    // winit panics when it cannot load a keyboard library. So until the app exists, panics are
    // silenced, caught and turned into an error message.
    let usual_hook = Arc::new(panic::take_hook());
    panic::set_hook(Box::new(|_| {}));
    // eframe panics on a lost device too. That is told of below, once the scene has been saved.
    let restore_hook = |device: Option<DeviceWatch>| {
        let hook = usual_hook.clone();
        panic::set_hook(Box::new(move |info| {
            if device
                .as_ref()
                .is_none_or(|device| device.check_not_lost().is_ok())
            {
                hook(info);
            }
        }));
    };
    let (on_loss, rescues) = mpsc::channel();
    let mut started = false;
    let create = |context: &eframe::CreationContext| {
        started = true;
        style(&context.egui_ctx);
        let state = context
            .wgpu_render_state
            .clone()
            .ok_or("wgpu did not start")?;
        Gpu::check_usable(&state.adapter, &state.device)?;
        let device = DeviceWatch::over(&state.device);
        restore_hook(Some(device.clone()));
        let app = App::new(
            opened,
            recent,
            Workspace::of_user(),
            Viewport::new(Some(state)),
        );
        Ok(Box::new(WatchedApp {
            app,
            device,
            on_loss,
        }) as Box<dyn eframe::App>)
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        eframe::run_native("tetskin", options, Box::new(create))
    }));
    restore_hook(None);
    if let Ok(rescued) = rescues.try_recv() {
        return Err(rescued);
    }

    let cause = match outcome {
        Ok(Ok(())) => return Ok(()),
        Ok(Err(eframe::Error::Wgpu(_))) => {
            format!("no graphics adapter can draw to this display. {NO_ADAPTER}")
        }
        Ok(Err(error)) if started => format!("the window failed: {error}"),
        Err(panic) if started => panic::resume_unwind(panic),
        Ok(Err(_)) | Err(_) => format!("cannot open a window. {NO_DISPLAY}"),
    };
    Err(Error::new(ErrorKind::Graphics, cause))
}

fn window_options() -> NativeOptions {
    let viewport = egui::ViewportBuilder::default()
        .with_inner_size([1280.0, 800.0])
        .with_min_inner_size([480.0, 320.0]);
    let mut options = NativeOptions {
        viewport,
        dithering: false,
        ..Default::default()
    };
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.device_descriptor = Arc::new(Gpu::wishes);
        setup.instance_descriptor.flags.remove(Gpu::UNWANTED_FLAGS);
    }
    options
}

pub(super) fn style(ctx: &egui::Context) {
    ctx.set_theme(egui::Theme::Dark);
    ctx.global_style_mut(|style| {
        style.visuals.panel_fill = egui::Color32::from_rgb(0x1c, 0x1e, 0x23);
        style.visuals.selection.bg_fill = ACCENT.gamma_multiply(0.75);
        style.visuals.selection.stroke.color = egui::Color32::WHITE;
        style.visuals.widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(175);
        style.visuals.slider_trailing_fill = true;
        style.spacing.item_spacing = egui::vec2(6.0, 5.0);
        style.spacing.button_padding = egui::vec2(7.0, 2.0);
        style.spacing.slider_width = 96.0;
        style.interaction.selectable_labels = false;
    });
}
