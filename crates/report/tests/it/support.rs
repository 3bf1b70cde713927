use roxmltree::Document;
use skyshoe_report::{Cell, Curve, Figure, Quantiles, TimeAxis, TrajectoryPlot};

pub const MARKUP: &str = "<script>alert(\"1\")</script>&";

pub fn cell(start: f64, end: f64, median: f64, half_width: f64) -> Cell {
    let log_ne = Quantiles {
        lower95: median - half_width,
        lower50: median - half_width / 3.0,
        median,
        upper50: median + half_width / 3.0,
        upper95: median + half_width,
    };
    Cell {
        start,
        end,
        log_ne,
        informed: true,
    }
}

/// Ne is 100 in the younger half of `span`, and 1 in the older.
pub fn step(time: TimeAxis, span: f64) -> TrajectoryPlot {
    let cells = [
        cell(0.0, span / 2.0, 100f64.ln(), 1.0),
        cell(span / 2.0, span, 0.0, 1.0),
    ];
    TrajectoryPlot::new(time).curve(Curve::new("step", cells))
}

/// A figure, parsed.
pub struct Drawn {
    texts: Vec<(String, (f64, f64))>,
    paths: Vec<(String, Vec<(f64, f64)>)>,
}

impl Drawn {
    pub fn new(figure: &Figure) -> Self {
        let svg = figure.to_svg();
        let document = Document::parse(&svg).unwrap();
        let named = |name| {
            document
                .descendants()
                .filter(move |node| node.has_tag_name(name))
        };
        let number = |text: &str| text.parse::<f64>().ok().filter(|x| x.is_finite()).unwrap();
        let texts = named("text").map(|node| {
            let [x, y] = ["x", "y"].map(|name| number(node.attribute(name).unwrap()));
            (node.text().unwrap().trim().to_owned(), (x, y))
        });
        let paths = named("path").map(|node| {
            let points = node
                .attribute("d")
                .unwrap()
                .split(['M', 'L'])
                .filter_map(|pair| pair.split_once(' '));
            let width = node.attribute("stroke-width").unwrap_or_default();
            (
                width.to_owned(),
                points.map(|(x, y)| (number(x), number(y))).collect(),
            )
        });
        Self {
            texts: texts.collect(),
            paths: paths.collect(),
        }
    }

    pub fn has(&self, text: &str) -> bool {
        self.texts.iter().any(|(other, _)| other == text)
    }

    #[track_caller]
    pub fn place(&self, text: &str) -> (f64, f64) {
        let found = self.texts.iter().find(|(other, _)| other == text);
        found
            .unwrap_or_else(|| panic!("no {text:?} in {:?}", self.texts))
            .1
    }

    /// The corners of each median line, youngest first. The legend's swatches have only two.
    pub fn medians(&self) -> Vec<&[(f64, f64)]> {
        let medians = self
            .paths
            .iter()
            .filter(|(width, points)| width == "1.8" && points.len() > 2);
        medians.map(|(_, points)| points.as_slice()).collect()
    }
}
