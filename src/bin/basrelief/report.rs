//! What a run prints: a summary for people, and a JSON object for programs.

use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use basrelief::io::{HeightFile, MeshWriter, Written};
use basrelief::raster::Picture;
use basrelief::{ColorMap, HeightMap, Pack};
use indicatif::HumanBytes;
use serde_json::{Map, Value, json};

use crate::failure::{Failure, Outcome};
use crate::outputs::OUTPUTS;
use crate::progress;
use crate::words::{count, number, printable};

/// Output that is buffered until the run has succeeded, so that it cannot bury an error message.
#[derive(Default)]
pub struct Report {
    lines: Vec<String>,
    warnings: Vec<String>,
    files: Vec<(PathBuf, String)>,
    keys: Map<String, Value>,
}

impl Report {
    pub fn line(&mut self, label: &str, text: impl Display) {
        let line: String = format!("{label:<9}{text}");
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    pub fn warn(&mut self, text: impl Display) {
        self.warnings.push(text.to_string());
    }

    /// Sets a key of the JSON object.
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.keys.insert(key.into(), value.into());
    }

    /// Reports a height file, and the assumptions made in reading it. Returns its map.
    pub fn height_file(&mut self, path: &Path, HeightFile { map, notes, warnings, .. }: HeightFile) -> HeightMap {
        self.heights(path.display(), &map);
        notes.iter().for_each(|note| self.line("note", format!("{}: {note}", path.display())));
        warnings.iter().for_each(|warning| self.warn(format!("{}: {warning}", path.display())));
        map
    }

    /// Reports the size and range of a map that was read.
    pub fn heights(&mut self, name: impl Display, map: &HeightMap) {
        let range: String = match map.range() {
            Some([low, high]) if low == high => format!("all {}", number(low)),
            Some([low, high]) => format!("from {} to {}", number(low), number(high)),
            None => "all missing".into(),
        };
        let holes: &str = if map.has_holes() { ", with holes" } else { "" };
        self.line("read", format!("{name}: {}x{} samples, {range}{holes}", map.width(), map.height()));
        self.set("height_range", json!(map.range()));
    }

    /// Reports a mesh's error and its tolerance, which is the one `asked` for, the default, or the one that a cap
    /// allowed.
    pub fn error_reached(&mut self, error: f64, tolerance: f64, asked: Option<f64>, capped: bool) {
        let default: &str = if asked.is_none() && !capped { " (default)" } else { "" };
        self.line("error", format!("{} at most, for a tolerance of {}{default}", number(error), number(tolerance)));
        if asked.is_some_and(|asked| tolerance > asked) {
            let reached: String = number(error);
            self.warn(format!("--max-triangles does not allow the --error asked for; the error reached is {reached}"));
        }
        self.set("max_error", error);
    }

    /// Stages a mesh file and reports it. Returns the vertex count of its finest level.
    pub fn write_mesh(&mut self, path: &Path, writer: &MeshWriter<'_>) -> Outcome<usize> {
        progress::begin("writing");
        let Written { triangles, vertices, size, warnings, .. } = writer.stage(&OUTPUTS, path)?;
        warnings.iter().for_each(|warning| self.warn(format!("{}: {warning}", path.display())));
        let size: String =
            size.map(|size| format!(", {} units", size.to_array().map(number).join(" x "))).unwrap_or_default();
        self.files.push((path.into(), format!("{} triangles, {} vertices{size}", count(triangles), count(vertices))));
        Ok(vertices)
    }

    /// Stages a picture and reports it.
    pub fn write_picture(&mut self, path: &Path, picture: &ColorMap) -> Outcome {
        progress::begin("writing");
        OUTPUTS.stage(path, |file| picture.write_png(file))?;
        self.files.push((path.into(), format!("{}x{} pixels", picture.width(), picture.height())));
        Ok(())
    }

    /// Stages a rendered picture and reports it.
    pub fn write_drawn(&mut self, path: &Path, picture: Picture) -> Outcome {
        self.write_picture(path, &ColorMap::from_rgba8(picture.width(), picture.height(), picture.into_bytes())?)
    }

    /// Stages a pack and reports it.
    pub fn write_pack(&mut self, path: &Path, pack: &Pack) -> Outcome {
        OUTPUTS.stage(path, |file| file.write_all(pack.as_bytes()))?;
        let (meshes, triangles) = (count(pack.mesh_count()), count(pack.triangle_count()));
        self.files.push((path.into(), format!("{meshes} meshes, {triangles} triangles")));
        Ok(())
    }

    /// Prints the buffered output and clears it. Call it once the files are in place.
    pub fn print(&mut self, as_json: bool) -> Outcome {
        progress::end();
        for (path, text) in std::mem::take(&mut self.files) {
            let bytes: u64 = path.metadata().map_or(0, |file| file.len());
            self.line("wrote", format!("{}: {text}, {}", path.display(), HumanBytes(bytes)));
        }
        let Self { lines, warnings, mut keys, .. } = std::mem::take(self);
        let summary: String = lines.iter().map(|line| printable(line) + "\n").collect();
        let mut aside: String = warnings.iter().map(|text| format!("warning: {}\n", printable(text))).collect();
        keys.insert("warnings".into(), json!(warnings));
        let result: String = if as_json {
            aside += &summary;
            format!("{}\n", Value::Object(keys))
        } else {
            summary
        };
        std::io::stderr().write_all(aside.as_bytes()).ok();
        match std::io::stdout().write_all(result.as_bytes()) {
            // A closed pipe is not a failure: the reader wanted no more, and the files are complete.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Failure::new("standard output", error, "send it elsewhere"))
            }
            _ => Ok(()),
        }
    }
}
