//! The passes that draw one picture, in order.

use std::collections::BTreeMap;

use super::buffers::Buffers;
use super::pipelines::{Pipelines, Viewpoint};
use super::props::Props;
use super::screen_pipelines::{Effect, ScreenPipelines};
use super::shaders::{FRAME_GROUP, LIGHT_GROUP, OBJECT_GROUP};
use super::target::{Target, begin_pass, cleared_depth};
use crate::scene::Item;
use crate::world::BodyId;

/// What is in a picture, and what draws it.
pub(super) struct Passes<'a> {
    pub pipelines: &'a Pipelines,
    pub effects: &'a mut ScreenPipelines,
    pub lights: wgpu::BindGroup,
    pub bodies: &'a BTreeMap<BodyId, Buffers>,
    pub props: Option<&'a mut Props>,
    /// The floor, and the haze behind it.
    pub has_backdrop: bool,
    /// Whether the bodies are lit, and so need their occlusion.
    pub is_lit: bool,
    pub selection: Option<Selection>,
}

/// What is to be outlined, and a map for its depths.
pub(super) struct Selection {
    pub item: Item,
    pub depths: wgpu::TextureView,
}

impl Passes<'_> {
    pub fn record(mut self, encoder: &mut wgpu::CommandEncoder, target: &Target) {
        self.draw_depths(encoder, Viewpoint::Sun, &self.pipelines.sun_map);
        self.draw_depths(encoder, Viewpoint::Floor, &self.pipelines.underside_map);
        self.draw_floor_map(encoder);
        if self.is_lit {
            self.draw_occlusion(encoder, target);
        }
        self.draw_solids(target.begin(encoder));
        self.draw_translucent(encoder, target);
        if let Some(picture) = &target.jagged {
            let pass = begin_pass(encoder, &target.color, None, None);
            self.effects
                .draw(pass, Effect::SmoothEdges { picture }, self.pipelines);
        }
        self.draw_outline(encoder, target);
    }

    fn begin_depths<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        viewpoint: Viewpoint,
        map: &wgpu::TextureView,
    ) -> wgpu::RenderPass<'a> {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(cleared_depth(map, 1.0)),
            ..Default::default()
        });
        pass.set_pipeline(self.pipelines.depths_from(viewpoint));
        pass.set_bind_group(FRAME_GROUP, &self.pipelines.frame, &[]);
        pass
    }

    fn draw_depths(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        viewpoint: Viewpoint,
        map: &wgpu::TextureView,
    ) {
        let mut pass = self.begin_depths(encoder, viewpoint, map);
        for body in self.bodies.values() {
            body.draw_depth(&mut pass);
        }
        if let Some(props) = &mut self.props {
            props.draw_depths(&mut pass, viewpoint);
        }
    }

    /// Works out the shade on the floor in a small map, which costs less than doing so at each pixel.
    fn draw_floor_map(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = begin_pass(encoder, &self.pipelines.floor_map, None, None);
        self.bind_lights(&mut pass);
        draw_full_screen(&mut pass, &self.pipelines.floor_shade);
    }

    fn draw_occlusion(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target) {
        let maps = &target.occlusion;
        let depths = &maps.depths;
        let noisy = &maps.noisy;
        self.draw_depths(encoder, Viewpoint::Eye, depths);
        let pass = begin_pass(encoder, noisy, None, None);
        self.effects
            .draw(pass, Effect::Occlusion { depths }, self.pipelines);
        let pass = begin_pass(encoder, &maps.smooth, None, None);
        self.effects.draw(
            pass,
            Effect::SmoothOcclusion { depths, noisy },
            self.pipelines,
        );
    }

    /// Draws all but the translucent parts.
    fn draw_solids(&mut self, mut pass: wgpu::RenderPass) {
        self.bind_lights(&mut pass);
        for body in self.bodies.values() {
            body.draw(&mut pass, self.pipelines);
        }
        if let Some(props) = &mut self.props {
            props.draw_solid(&mut pass);
        }
        // The backdrop comes after the solids, so that it is shaded only where none is.
        if self.has_backdrop {
            pass.set_bind_group(OBJECT_GROUP, &self.pipelines.floor, &[]);
            draw_full_screen(&mut pass, &self.pipelines.backdrop);
        }
        if let Some(props) = &mut self.props {
            props.draw_ghosts(&mut pass);
        }
    }

    fn draw_translucent(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target) {
        let Some(layers) = &target.layers else {
            return;
        };
        let mut pass = target.begin_in_front(encoder, layers);
        self.bind_lights(&mut pass);
        if let Some(props) = &mut self.props {
            props.draw_translucent(&mut pass);
            drop(pass);
            let mut pass = begin_pass(encoder, target.first_draft(), None, None);
            props.composite(&mut pass, layers);
        }
    }

    fn draw_outline(&mut self, encoder: &mut wgpu::CommandEncoder, target: &Target) {
        let Some(Selection { item, depths }) = self.selection.take() else {
            return;
        };
        let mut pass = self.begin_depths(encoder, Viewpoint::Eye, &depths);
        if let Item::Body(id) = item
            && let Some(body) = self.bodies.get(&id)
        {
            body.draw_depth(&mut pass);
        }
        if let Some(props) = &mut self.props {
            props.draw_selection(&mut pass, item);
        }
        drop(pass);
        let outline = Effect::Outline { depths: &depths };
        self.effects
            .draw(target.begin_over(encoder), outline, self.pipelines);
    }

    /// Binds the camera, the lights and their maps.
    fn bind_lights(&self, pass: &mut wgpu::RenderPass) {
        pass.set_bind_group(FRAME_GROUP, &self.pipelines.frame, &[]);
        pass.set_bind_group(LIGHT_GROUP, &self.lights, &[]);
    }
}

/// Draws one triangle, which the pipeline's vertex stage makes cover the whole target.
fn draw_full_screen(pass: &mut wgpu::RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}
