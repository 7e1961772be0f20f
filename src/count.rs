//! The exact size of a state space, by whichever technique gets there first.

use crate::{
    BigUint, Claims, Cutoff, Diagnostic, Doubt, Error, Figure, Model, Options, Report, Run, Source, Stop, Technique,
    Usage,
};

/// What counting has found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Count {
    /// The figures that are known, in the order in which they were found. Those of tokens are only for nets.
    pub figures: Vec<Counted>,
    /// Why some are missing: a limit, a fault, or the proof that a net is unbounded.
    pub stopped: Option<Doubt>,
    /// What has completed the count, or proved that there is none.
    pub technique: Option<Technique>,
    /// What the user should be told. A [`Run`] [keeps](Run::take_messages) these.
    pub warnings: Vec<Diagnostic>,
    /// What the run has taken.
    pub usage: Usage,
    /// Where the model comes from.
    pub source: Source,
}

/// One figure of a state space.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counted {
    /// Which one it is.
    pub figure: Figure,
    /// Its exact value.
    pub value: BigUint,
    /// What has found it.
    pub technique: Technique,
}

impl Count {
    /// Whether every figure is known.
    pub fn is_complete(&self) -> bool {
        self.stopped.is_none()
    }

    /// The value of `figure`, if that is known.
    pub fn get(&self, figure: Figure) -> Option<&BigUint> {
        self.figures.iter().find(|counted| counted.figure == figure).map(|counted| &counted.value)
    }

    /// What `run` has counted, for a caller who has no result from it because of `cutoff`.
    pub fn cut_short(run: &Run, cutoff: Cutoff) -> Self {
        Report::cut_short(run, cutoff).map_or_else(
            || Self {
                figures: Vec::new(),
                stopped: Some(Doubt::Stopped(Stop::Cutoff(cutoff))),
                technique: None,
                warnings: Vec::new(),
                usage: run.usage(),
                source: Source::default(),
            },
            Self::new,
        )
    }

    /// From a report whose one claim is the count.
    fn new(Report { mut results, usage, source, .. }: Report) -> Self {
        let outcome = results.swap_remove(0);
        let pump = outcome.unbounded.clone().map(|proof| Doubt::Stopped(Stop::Unbounded(proof)));
        let stopped = pump.or_else(|| outcome.doubt().cloned());
        Self { figures: outcome.figures, stopped, technique: outcome.technique, warnings: Vec::new(), usage, source }
    }
}

impl From<spelunk_checker::Counted> for Counted {
    fn from(spelunk_checker::Counted { figure, value, technique }: spelunk_checker::Counted) -> Self {
        Self { figure, value, technique: Technique(technique) }
    }
}

impl Model {
    /// Counts the reachable states, which may be far more than [`Model::explore`] could visit. With a property process,
    /// those are the states of the product.
    ///
    /// ```
    /// use spelunk::{Figure, Model, Options};
    ///
    /// let count = Model::load("models/peterson.dve")?.count(&Options::new())?;
    /// assert_eq!(count.get(Figure::States), Some(&20u8.into()));
    /// # Ok::<(), spelunk::Error>(())
    /// ```
    pub fn count(&self, options: &Options) -> Result<Count, Error> {
        let run = options.start();
        run.count(self, |_| {}).map(|count| Count { warnings: run.take_messages(), ..count })
    }
}

impl Run {
    /// As [`Model::count`]. `on_figure` hears of each figure as soon as it is known, from the threads of the search.
    pub fn count(&self, model: &Model, mut on_figure: impl FnMut(&Counted) + Send) -> Result<Count, Error> {
        let claims = Claims::of_count(model);
        let mut told = 0;
        let tell = |report: &Report| {
            report.results[0].figures.iter().skip(told).for_each(&mut on_figure);
            told = told.max(report.results[0].figures.len());
        };
        self.check(&claims, tell).map(Count::new)
    }
}
