//! The window: its events, and when to draw. It draws only while something changes.

use std::num::NonZeroU32;
use std::rc::Rc;
use std::time::{Duration, Instant};

use basrelief::glam::{DVec2, DVec3};
use softbuffer::{Context, Surface};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::{KeyEvent, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

use super::flags::HELP;
use super::overlay::Screen;
use super::rig;
use super::session::Session;
use crate::failure::{Failure, Outcome};

const SHORTEST_FRAME: Duration = Duration::from_millis(8);
/// The longest time step of the camera's flight, in seconds, so that a stall does not cause a jump.
const LONGEST_STEP: f64 = 0.25;
/// Flight speeds without and with Shift, in units of the distance to the target per second.
const SPEEDS: [f64; 2] = [0.5, 2.0];
/// A touchpad's pixels for one notch of a wheel.
const NOTCH_PIXELS: f64 = 40.0;
const FLIGHT: [(KeyCode, DVec3); 6] = [
    (KeyCode::KeyW, DVec3::Z),
    (KeyCode::KeyS, DVec3::NEG_Z),
    (KeyCode::KeyD, DVec3::X),
    (KeyCode::KeyA, DVec3::NEG_X),
    (KeyCode::KeyE, DVec3::Y),
    (KeyCode::KeyQ, DVec3::NEG_Y),
];

pub type Display = EventLoop<()>;

fn no_window(cause: impl std::fmt::Display) -> Failure {
    let remedy: &str = "run it on a desktop (on Linux, with X11 or XWayland), or draw a picture with basrelief render";
    // `winit` prefixes some messages with a location in its own source.
    let cause: String = cause.to_string();
    let cause: &str =
        cause.strip_prefix("os error at ").and_then(|rest| rest.split_once(": ")).map_or(&cause, |it| it.1);
    Failure::new("window", format!("none could be opened ({})", cause.trim_end_matches('.')), remedy)
}

pub fn connect() -> Outcome<Display> {
    EventLoop::new().map_err(no_window)
}

/// Returns the session as it was when the window closed.
pub fn show(display: Display, session: Session) -> Outcome<Session> {
    let mut viewer: Viewer = Viewer {
        session,
        surface: None,
        failure: None,
        held: [false; FLIGHT.len()],
        shift: false,
        button: None,
        pointer: None,
        panels: 2,
        title: String::new(),
        stale: true,
        drawn_at: Instant::now(),
        flown_at: Instant::now(),
    };
    display.run_app(&mut viewer).map_err(no_window)?;
    viewer.failure.map_or(Ok(viewer.session), Err)
}

struct Viewer {
    session: Session,
    surface: Option<Surface<Rc<Window>, Rc<Window>>>,
    failure: Option<Failure>,
    /// Which keys of `FLIGHT` are down.
    held: [bool; FLIGHT.len()],
    shift: bool,
    button: Option<MouseButton>,
    pointer: Option<DVec2>,
    /// How many panels are shown: 0 for none, 1 for the counters, 2 for the help too.
    panels: u8,
    title: String,
    /// Input has arrived since the last frame.
    stale: bool,
    drawn_at: Instant,
    flown_at: Instant,
}

impl Viewer {
    fn open(&mut self, events: &ActiveEventLoop) -> Outcome {
        let size: PhysicalSize<u32> = self.session.size().into();
        let attributes = Window::default_attributes().with_title("basrelief").with_inner_size(size);
        let window: Rc<Window> = Rc::new(events.create_window(attributes).map_err(no_window)?);
        let context: Context<Rc<Window>> = Context::new(Rc::clone(&window)).map_err(no_window)?;
        self.surface = Some(Surface::new(&context, window).map_err(no_window)?);
        Ok(())
    }

    /// Moves the camera for the time that the keys have been down.
    fn fly(&mut self) {
        let since: Duration = std::mem::replace(&mut self.flown_at, Instant::now()).elapsed();
        let way: DVec3 = FLIGHT.iter().zip(self.held).filter(|(_, held)| *held).map(|((_, way), _)| way).sum();
        let distance: f64 = since.as_secs_f64().min(LONGEST_STEP) * SPEEDS[usize::from(self.shift)];
        self.session.pose = rig::slide(self.session.pose, way.normalize_or_zero() * distance);
    }

    fn key(&mut self, events: &ActiveEventLoop, event: &KeyEvent, synthetic: bool) {
        let PhysicalKey::Code(key) = event.physical_key else { return };
        if let Some(index) = FLIGHT.iter().position(|(own, _)| *own == key) {
            self.fly();
            self.held[index] = event.state.is_pressed();
            return;
        }
        // A synthetic press is a key that was already down when the window got the focus.
        let repeats: bool =
            matches!(key, KeyCode::ArrowUp | KeyCode::ArrowDown | KeyCode::ArrowLeft | KeyCode::ArrowRight);
        match key {
            _ if synthetic || !event.state.is_pressed() || (event.repeat && !repeats) => {}
            KeyCode::Escape => events.exit(),
            KeyCode::KeyH => self.panels = (self.panels + 2) % 3,
            _ => self.session.press(key),
        }
    }

    /// Handles a pointer move. Returns whether it moved the camera.
    fn point_at(&mut self, pointer: DVec2) -> bool {
        let (Some(before), Some(button)) = (self.pointer.replace(pointer), self.button) else { return false };
        let (drag, pose) = ((pointer - before) / f64::from(self.session.size()[1]), self.session.pose);
        self.session.pose = match button {
            MouseButton::Left if !self.shift => rig::orbit(pose, drag),
            MouseButton::Right if !self.shift => rig::look(pose, drag),
            _ => rig::slide(pose, DVec3::new(-drag.x, drag.y, 0.0)),
        };
        true
    }

    fn draw(&mut self) -> Outcome {
        self.fly();
        (self.stale, self.drawn_at) = (false, Instant::now());
        let Some(surface) = &mut self.surface else { return Ok(()) };
        let window: Rc<Window> = Rc::clone(surface.window());
        let size: PhysicalSize<u32> = window.inner_size();
        // A minimised window has no size.
        let (Some(width), Some(height)) = (NonZeroU32::new(size.width), NonZeroU32::new(size.height)) else {
            return Ok(());
        };
        self.session.draw(size.into());
        surface.resize(width, height).map_err(no_window)?;
        let mut buffer = surface.buffer_mut().map_err(no_window)?;
        let zoom: usize = window.scale_factor().round().max(1.0) as usize;
        let mut screen: Screen = Screen { pixels: &mut buffer, width: size.width as usize, zoom };
        screen.show(&self.session.picture);
        if self.panels > 0 {
            screen.write(&self.session.status(), false);
        }
        if self.panels > 1 {
            screen.write(&HELP, true);
        }
        buffer.present().map_err(no_window)?;
        if std::mem::replace(&mut self.title, self.session.title()) != self.title {
            window.set_title(&self.title);
        }
        Ok(())
    }

    fn stop_on(&mut self, events: &ActiveEventLoop, outcome: Outcome) {
        if let Err(failure) = outcome {
            self.failure = Some(failure);
            events.exit();
        }
    }
}

impl ApplicationHandler for Viewer {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let opened: Outcome = self.open(events);
        self.stop_on(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => return events.exit(),
            WindowEvent::RedrawRequested => {
                let drawn: Outcome = self.draw();
                return self.stop_on(events, drawn);
            }
            WindowEvent::CursorMoved { position, .. } => {
                self.stale |= self.point_at(DVec2::new(position.x, position.y));
                return;
            }
            WindowEvent::KeyboardInput { event, is_synthetic, .. } => self.key(events, &event, is_synthetic),
            WindowEvent::ModifiersChanged(modifiers) => self.shift = modifiers.state().shift_key(),
            WindowEvent::MouseInput { state, button, .. } => self.button = state.is_pressed().then_some(button),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, notches), .. } => {
                self.session.zoom(notches.into())
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(by), .. } => {
                self.session.zoom(by.y / NOTCH_PIXELS)
            }
            WindowEvent::Focused(false) => (self.held, self.button) = ([false; FLIGHT.len()], None),
            WindowEvent::Resized(_) => {}
            _ => return,
        }
        self.stale = true;
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let wanted: bool = self.stale || self.held.contains(&true) || self.session.is_refining();
        let due: Instant = self.drawn_at + SHORTEST_FRAME;
        events.set_control_flow(ControlFlow::Wait);
        match &self.surface {
            Some(_) if wanted && Instant::now() < due => events.set_control_flow(ControlFlow::WaitUntil(due)),
            Some(surface) if wanted => surface.window().request_redraw(),
            _ => {}
        }
    }
}
