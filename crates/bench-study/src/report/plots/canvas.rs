//! Lines, shapes and text on a page.

use std::cell::RefCell;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use resvg::{tiny_skia, usvg};
use table_io::words::printable;
use table_io::{Error, Result, Warning};

use super::fonts::{Fonts, font, lack_of_font, width_of};
use super::pdf;
use crate::files::destination::Destination;
use crate::files::staged::write_file;

pub const TEXT: f64 = 22.0;
pub const SMALL: f64 = 18.0;
pub const TITLE: f64 = 27.0;

pub const INK: RGBColor = RGBColor(27, 31, 36);
pub const GREY: RGBColor = RGBColor(110, 116, 124);
pub const FAINT: RGBColor = RGBColor(226, 229, 233);
/// Okabe and Ito's colours, which colour-blind readers can tell apart.
pub const PALETTE: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(213, 94, 0),
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RGBColor(102, 102, 102),
    RGBColor(200, 185, 30),
];

pub type Pixel = (f64, f64);

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Centre,
    Right,
    /// Centred, and reading upwards.
    Upwards,
    /// Reading upwards, and ending at the point.
    Hanging,
}

#[derive(Clone, Copy)]
pub enum Marker {
    /// The colour and shape of the series with this number.
    Series(usize),
    Cross,
}

pub fn colour_of(series: usize) -> RGBColor {
    PALETTE[series % PALETTE.len()]
}

/// Shapes differ as well as colours, for print without colour.
fn shape_of(series: usize) -> usize {
    (series + series / PALETTE.len()) % 4
}

pub fn is_round(series: usize) -> bool {
    shape_of(series) == 0
}

impl Marker {
    /// Any marker that is not round.
    pub fn polygon(self, (x, y): (i32, i32), radius: f64) -> Polygon<(i32, i32)> {
        let [r, long] = [radius, 1.35 * radius].map(|length| length.round() as i32);
        let (colour, corners) = match self {
            Self::Cross => {
                let arm = |(right, down): (i32, i32)| {
                    [(0, -2), (r - 1, -r - 1), (r + 1, 1 - r)]
                        .map(|(a, b)| (a * right - b * down, a * down + b * right))
                };
                (INK, [(1, 0), (0, 1), (-1, 0), (0, -1)].map(arm).concat())
            }
            Self::Series(series) => (
                colour_of(series),
                match shape_of(series) {
                    1 => vec![(-r, -r), (r, -r), (r, r), (-r, r)],
                    2 => vec![(0, -long), (long, r), (-long, r)],
                    _ => vec![(0, -long), (long, 0), (0, long), (-long, 0)],
                },
            ),
        };
        Polygon::new(
            corners.into_iter().map(|(right, down)| (x + right, y + down)).collect::<Vec<_>>(),
            colour.filled(),
        )
    }
}

/// A figure.
#[derive(Clone, Debug)]
pub struct Drawing {
    pub(crate) svg: String,
}

pub struct Canvas<'a> {
    pub(super) area: DrawingArea<SVGBackend<'a>, Shift>,
    failure: RefCell<Option<String>>,
}

/// The text, with its middle left out if it is wider than `room`. Specs differ at their ends.
pub fn fitted(text: &str, size: f64, room: f64) -> String {
    let letters: Vec<char> = printable(text).chars().collect();
    let shortened = |kept: usize| {
        letters[..kept.div_ceil(2)].iter().chain(&['…']).chain(&letters[letters.len() - kept / 2..]).collect::<String>()
    };
    let whole = (letters.len() <= 200).then(|| letters.iter().collect());
    whole
        .into_iter()
        .chain((1..letters.len().min(150)).rev().map(shortened))
        .find(|text| width_of(text, size) <= room)
        .unwrap_or_else(|| letters.iter().take(1).collect())
}

/// The room that the widest of these labels needs, up to `most`.
pub fn widest<S: AsRef<str>>(labels: impl IntoIterator<Item = S>, size: f64, most: f64) -> f64 {
    labels.into_iter().map(|label| width_of(&fitted(label.as_ref(), size, most), size)).fold(0.0, f64::max)
}

/// From white at 0 to dark blue at 1.
pub fn shade(strength: f64) -> RGBColor {
    let mix = |dark: f64| (255.0 + (dark - 255.0) * strength.clamp(0.0, 1.0)).round() as u8;
    RGBColor(mix(0.0), mix(80.0), mix(140.0))
}

pub(super) fn pixel((x, y): Pixel) -> (i32, i32) {
    (x.round().clamp(-1e6, 1e6) as i32, y.round().clamp(-1e6, 1e6) as i32)
}

impl Canvas<'_> {
    pub fn draw(width: f64, height: f64, paint: impl FnOnce(&Canvas<'_>)) -> Result<Drawing> {
        let mut svg = String::new();
        let failure = {
            let canvas = Canvas {
                area: SVGBackend::with_string(&mut svg, (width as u32, height as u32)).into_drawing_area(),
                failure: RefCell::default(),
            };
            canvas.note(canvas.area.fill(&WHITE));
            paint(&canvas);
            canvas.note(canvas.area.present());
            canvas.failure.take()
        };
        failure.map_or(Ok(Drawing { svg }), |cause| Err(unplotted(cause)))
    }

    pub(super) fn note(&self, outcome: Result<(), impl std::fmt::Display>) {
        if let Err(cause) = outcome {
            self.failure.replace(Some(cause.to_string()));
        }
    }

    pub fn line(&self, points: impl IntoIterator<Item = Pixel>, colour: RGBColor, width: u32) {
        self.note(
            self.area
                .draw(&PathElement::new(points.into_iter().map(pixel).collect::<Vec<_>>(), colour.stroke_width(width))),
        );
    }

    pub fn shape(&self, points: impl IntoIterator<Item = Pixel>, colour: impl Color) {
        self.note(self.area.draw(&Polygon::new(points.into_iter().map(pixel).collect::<Vec<_>>(), colour.filled())));
    }

    pub fn block(&self, from: Pixel, to: Pixel, colour: impl Color) {
        self.note(self.area.draw(&Rectangle::new([pixel(from), pixel(to)], colour.filled())));
    }

    pub fn outline(&self, from: Pixel, to: Pixel, colour: RGBColor) {
        self.note(self.area.draw(&Rectangle::new([pixel(from), pixel(to)], colour.stroke_width(1))));
    }

    pub fn dot(&self, at: Pixel, radius: i32, colour: impl Color) {
        self.note(self.area.draw(&Circle::new(pixel(at), radius, colour.filled())));
    }

    pub fn marker(&self, marker: Marker, at: Pixel, radius: f64) {
        self.note(match marker {
            Marker::Series(series) if is_round(series) => {
                self.area.draw(&Circle::new(pixel(at), radius.round() as i32, colour_of(series).filled()))
            }
            _ => self.area.draw(&marker.polygon(pixel(at), radius)),
        });
    }

    pub fn coloured_text(&self, text: &str, at: Pixel, size: f64, align: Align, colour: RGBColor) {
        let (anchor, turn) = match align {
            Align::Left => (HPos::Left, FontTransform::None),
            Align::Centre => (HPos::Center, FontTransform::None),
            Align::Right => (HPos::Right, FontTransform::None),
            Align::Upwards => (HPos::Center, FontTransform::Rotate270),
            Align::Hanging => (HPos::Right, FontTransform::Rotate270),
        };
        self.note(self.area.draw_text(
            &printable(text),
            &font(size).transform(turn).color(&colour).pos(Pos::new(anchor, VPos::Center)),
            pixel(at),
        ));
    }

    pub fn text(&self, text: &str, at: Pixel, size: f64, align: Align) {
        self.coloured_text(text, at, size, align, INK);
    }

    /// A title, and a line below it on how to read the figure. They take the top 90 pixels.
    pub fn heading(&self, title: &str, subtitle: &str) {
        let room = f64::from(self.area.dim_in_pixel().0) - 48.0;
        self.text(&fitted(title, TITLE, room), (24.0, 30.0), TITLE, Align::Left);
        self.coloured_text(&fitted(subtitle, SMALL, room), (24.0, 62.0), SMALL, Align::Left, GREY);
    }
}

fn unplotted(cause: impl std::fmt::Display) -> Error {
    Error::other(format_args!("cannot draw a plot: {cause}"))
}

impl Drawing {
    /// As SVG.
    pub fn svg(&self) -> &str {
        &self.svg
    }

    /// Whether it needs a page's whole width.
    pub(crate) fn is_wide(&self) -> bool {
        self.svg.split('"').nth(1).and_then(|width| width.parse().ok()).is_some_and(|width: f64| width > 900.0)
    }

    /// Warnings about the PNG form of these drawings: letters that no font on this machine has.
    pub fn warnings<'a>(drawings: impl IntoIterator<Item = &'a Self>) -> Vec<Warning> {
        lack_of_font(drawings.into_iter().map(Self::svg)).into_iter().collect()
    }

    /// Writes `NAME.svg` and `NAME.png` into a folder.
    pub fn save(&self, folder: impl Into<Destination>, name: &str) -> Result<()> {
        let folder = &folder.into();
        write_file(folder.join(format!("{name}.svg")), self.svg.as_bytes())?;
        write_file(folder.join(format!("{name}.png")), &self.png()?)
    }

    fn tree(&self) -> Result<usvg::Tree> {
        let resolvers = usvg::Resolvers { font: &Fonts, ..usvg::Resolvers::default() };
        usvg::Tree::from_str(&self.svg, &usvg::Options::default(), &resolvers).map_err(unplotted)
    }

    /// As PDF, with its letters as outlines.
    pub fn pdf(&self) -> Result<Vec<u8>> {
        pdf::of_tree(&self.tree()?).map_err(unplotted)
    }

    /// As PNG.
    pub fn png(&self) -> Result<Vec<u8>> {
        Self::png_of(&self.tree()?)
    }

    /// Both, with the text laid out once.
    pub(crate) fn png_and_pdf(&self) -> Result<[Vec<u8>; 2]> {
        let tree = self.tree()?;
        Ok([Self::png_of(&tree)?, pdf::of_tree(&tree).map_err(unplotted)?])
    }

    fn png_of(tree: &usvg::Tree) -> Result<Vec<u8>> {
        // The usual width then makes 300 dots an inch across a page. Huge figures are scaled down.
        let scale = (6e6 / (tree.size().width() * tree.size().height())).sqrt().min(1.5);
        let width = (tree.size().width() * scale) as u32;
        let height = (tree.size().height() * scale) as u32;
        let mut pixels =
            tiny_skia::Pixmap::new(width.max(1), height.max(1)).ok_or_else(|| unplotted("it is too large"))?;
        pixels.fill(tiny_skia::Color::WHITE);
        resvg::render(tree, tiny_skia::Transform::from_scale(scale, scale), &mut pixels.as_mut());
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, pixels.width(), pixels.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_filter(png::Filter::Up);
        encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels.data())).map_err(unplotted)?;
        Ok(bytes)
    }
}
