//! The passes that draw one picture, in order.

use super::buffers::Buffers;
use super::pipelines::Pipelines;
use super::props::Props;
use super::shaders::{FRAME_GROUP, OBJECT_GROUP, SHADOW_GROUP};
use super::target::{Target, begin_pass};

/// What is in a picture.
pub(super) struct Contents<'a> {
    pub bodies: Vec<&'a Buffers>,
    pub props: Option<&'a mut Props>,
    /// The floor, and the haze behind it.
    pub has_backdrop: bool,
}

pub(super) fn record(
    encoder: &mut wgpu::CommandEncoder,
    pipelines: &Pipelines,
    mut contents: Contents,
    target: &Target,
) {
    draw_shadow_maps(encoder, pipelines, &mut contents);
    draw_floor_map(encoder, pipelines);
    draw_picture(target.begin(encoder), pipelines, &mut contents);
    if let Some(layers) = &target.layers
        && let Some(props) = contents.props
    {
        let mut pass = target.begin_in_front(encoder, layers);
        bind_lights(&mut pass, pipelines);
        props.draw_translucent(&mut pass);
        drop(pass);
        props.composite(&mut begin_pass(encoder, &target.color, None, None), layers);
    }
}

/// Draws the depths of all that casts shadows, as the sun sees them and as the floor does.
fn draw_shadow_maps(
    encoder: &mut wgpu::CommandEncoder,
    pipelines: &Pipelines,
    contents: &mut Contents,
) {
    for shadow in &pipelines.shadows {
        let mut pass = shadow.begin(encoder);
        pass.set_bind_group(FRAME_GROUP, &pipelines.frame, &[]);
        for body in &contents.bodies {
            body.draw_depth(&mut pass);
        }
        if let Some(props) = &mut contents.props {
            props.draw_depths(&mut pass, shadow.viewpoint);
        }
    }
}

/// Works out the shade on the floor in a small map, which costs less than doing so at each pixel.
fn draw_floor_map(encoder: &mut wgpu::CommandEncoder, pipelines: &Pipelines) {
    let mut pass = begin_pass(encoder, &pipelines.floor_map, None, None);
    bind_lights(&mut pass, pipelines);
    draw_full_screen(&mut pass, &pipelines.floor_shade);
}

/// Draws all but the translucent parts.
fn draw_picture(mut pass: wgpu::RenderPass, pipelines: &Pipelines, contents: &mut Contents) {
    bind_lights(&mut pass, pipelines);
    for body in &contents.bodies {
        body.draw(&mut pass, pipelines);
    }
    if let Some(props) = &mut contents.props {
        props.draw_solid(&mut pass);
    }
    // The backdrop comes after the solids, so that it is shaded only where none is.
    if contents.has_backdrop {
        pass.set_bind_group(OBJECT_GROUP, &pipelines.floor, &[]);
        draw_full_screen(&mut pass, &pipelines.backdrop);
    }
    if let Some(props) = &mut contents.props {
        props.draw_ghosts(&mut pass);
    }
}

/// Binds the camera, the lights and their shadow maps.
fn bind_lights(pass: &mut wgpu::RenderPass, pipelines: &Pipelines) {
    pass.set_bind_group(FRAME_GROUP, &pipelines.frame, &[]);
    pass.set_bind_group(SHADOW_GROUP, &pipelines.shadow_maps, &[]);
}

/// Draws one triangle, which the pipeline's vertex stage makes cover the whole target.
fn draw_full_screen(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}
