//! Charts onto plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use unicode_width::UnicodeWidthStr;

use super::axis::Axis;
use super::{Chart, Mark, Shape};
use crate::report::text::visible;

const WIDTH: u32 = 860;
const HEIGHT: u32 = 300;
const LEGEND_WIDTH: u32 = 150;
const FONT: (&str, u32) = ("sans-serif", 15);
const INK: RGBColor = RGBColor(50, 50, 50);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub(super) fn svg(charts: &[Chart]) -> String {
    let mut text = String::new();
    let size = (WIDTH, HEIGHT * charts.len() as u32);
    let page = SVGBackend::with_string(&mut text, size).into_drawing_area();
    draw_page(page, charts).expect("a string can be written to");
    text
}

fn draw_page(page: Area<'_>, charts: &[Chart]) -> Drawn {
    page.fill(&WHITE)?;
    let axes: Vec<_> = charts.iter().map(axis).collect();
    // One width for all, so that the steps of stacked charts line up.
    let ends =
        axes.iter().flat_map(|axis| [axis.range.start, axis.range.end].map(|y| axis.label(y)));
    let label_width = 14 + 7 * ends.map(|label| label.len() as u32).max().unwrap_or(0);
    for ((area, chart), axis) in page.split_evenly((charts.len(), 1)).iter().zip(charts).zip(&axes)
    {
        let (plot, legend) = area.split_horizontally(WIDTH - LEGEND_WIDTH);
        let title = ("sans-serif", 19).into_font().color(&INK);
        plot.draw_text(&shortened(&chart.title, 80), &title, (label_width as i32 + 10, 12))?;
        draw_plot(&plot, chart, axis, label_width)?;
        draw_legend(&legend, &chart.legend)?;
    }
    page.present()
}

fn axis(chart: &Chart) -> Axis {
    let values = chart.marks.iter().flat_map(|mark| &mark.points).map(|point| point.1);
    let reach = values.fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)));
    chart.range.map_or_else(|| Axis::new(reach, 0.04), |range| Axis::new(range, 0.0))
}

fn draw_plot(area: &Area<'_>, chart: &Chart, axis: &Axis, label_width: u32) -> Drawn {
    let mut plot = ChartBuilder::on(area)
        .margin(10)
        .margin_top(38)
        .x_label_area_size(40)
        .y_label_area_size(label_width)
        .build_cartesian_2d(-0.5..chart.length.max(1) as f64 - 0.5, axis.range.clone())?;
    plot.configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(RGBColor(232, 232, 232))
        .axis_style(RGBColor(130, 130, 130))
        .label_style(FONT.into_font().color(&INK))
        .x_desc(chart.counts)
        .x_labels(11)
        .y_labels(8)
        .x_label_formatter(&|x| if x.fract() == 0.0 { format!("{}", x.abs()) } else { "".into() })
        .y_label_formatter(&|y| axis.label(*y))
        .draw()?;
    let plot = plot.plotting_area();
    for Mark { shape, colour, points } in &chart.marks {
        let points: Vec<_> = points.iter().map(|&(x, y)| (x, axis.position(y))).collect();
        match shape {
            Shape::Line { width } => {
                plot.draw(&PathElement::new(points, colour.stroke_width(*width)))?
            }
            Shape::Area => plot.draw(&Polygon::new(points, colour.filled()))?,
            Shape::Dots => {
                points.iter().try_for_each(|&at| plot.draw(&Circle::new(at, 3, colour.filled())))?
            }
            Shape::Boxes => points.as_chunks::<2>().0.iter().try_for_each(|corners| {
                // A box of no height must still be seen.
                let [(left, top), (right, bottom)] =
                    [0, 1].map(|i| plot.map_coordinate(&corners[i]));
                let corners = [(left, top - 1), (right, bottom + 1)];
                plot.use_screen_coord().draw(&Rectangle::new(corners, colour.filled()))
            })?,
        }
    }
    Ok(())
}

fn draw_legend(area: &Area<'_>, entries: &[(String, RGBColor)]) -> Drawn {
    let style = FONT.into_font().color(&INK).pos(Pos::new(HPos::Left, VPos::Center));
    for ((name, colour), y) in entries.iter().zip((48..).step_by(19)) {
        area.draw(&Rectangle::new([(8, y - 6), (20, y + 6)], colour.filled()))?;
        area.draw_text(&shortened(name, 17), &style, (26, y))?;
    }
    Ok(())
}

fn shortened(text: &str, width: usize) -> String {
    let text = visible(text);
    if text.width() <= width {
        return text;
    }
    let mut ends = text.char_indices().map(|(end, _)| end);
    let end = ends.find(|&end| text[..end].width() + 1 >= width).unwrap_or(text.len());
    format!("{}…", &text[..end])
}
