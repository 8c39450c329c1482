//! `basrelief view`.

mod flags;
mod overlay;
mod rig;
mod session;
mod window;

use self::flags::DEMO;
pub use self::flags::Flags;
use self::session::{Exhibit, Session};
use crate::demo::scenes;
use crate::failure::Outcome;
use crate::progress;
use crate::report::Report;

pub fn run(flags: Flags, as_json: bool, report: &mut Report) -> Outcome {
    let exhibits: Vec<Exhibit> = if flags.scene.input.as_os_str() == DEMO {
        vec![Exhibit::built_in("wall", scenes::wall()?), Exhibit::built_in("mountain", scenes::mountain()?)]
    } else {
        let scene: basrelief::Scene = flags.scene.load(report)?.scene;
        let name: String = flags.scene.input.file_name().unwrap_or_default().display().to_string();
        vec![Exhibit::loaded(name, flags.camera.pose(&scene, report)?, scene)]
    };
    let session: Session = Session::new(exhibits, flags, report)?;
    let display: window::Display = window::connect()?;
    progress::end();
    if !as_json {
        report.print(false)?;
    }
    window::show(display, session)?.tell(report);
    Ok(())
}
