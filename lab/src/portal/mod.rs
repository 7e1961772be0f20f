//! A static site about models, and about the results of a campaign on them.
//!
//! All files lie side by side and link to each other by name, so the site opens from a folder and can be moved. This
//! module reads no model: its caller brings what is to be said about each.

mod catalogue;
mod content;
mod examination;
mod folder;
mod instance;
mod model;
mod plots;
mod report;
mod site;
mod standings;

use std::io;

use foldhash::{HashMap, HashSet};

pub use self::content::{Findings, Gap, Instance, Model, Overview, Question, Split, Verdict};
pub use self::folder::Folder;
use self::site::Site;
use crate::Examination;
use crate::page::{ASSETS, Page};
use crate::results::{InstanceId, Results};
use crate::score::{Line, Scores};

/// The results that a site reports, with their scores.
#[derive(Debug)]
pub struct Portal {
    results: Results,
    scores: Scores,
    /// The positions of each instance's lines.
    lines: HashMap<InstanceId, Vec<usize>>,
}

impl Portal {
    /// The results may be empty. Their name is the site's.
    pub fn new(results: Results) -> Self {
        let (scores, mut lines) = (Scores::new(&results), HashMap::<_, Vec<_>>::default());
        scores
            .lines
            .iter()
            .enumerate()
            .for_each(|(position, line)| lines.entry(line.instance).or_default().push(position));
        Self { results, scores, lines }
    }

    /// What it was made from.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// The number of states on which the campaign has settled, if it has.
    pub fn states(&self, instance: InstanceId) -> Option<f64> {
        self.figure(Some(instance), 0)?.parse().ok()
    }

    /// Writes the site about `models`, among which is every instance of the results. Returns the number of pages.
    pub fn write(&self, models: &[Model], folder: Folder) -> io::Result<usize> {
        let site = Site::new(self, models);
        folder.prepare(&self.files(&site))?;
        // The index comes first, since it marks the folder as a portal's even if the rest is cut short.
        folder.write(folder::INDEX, &format!("{:#}\n", catalogue::index(&site)))?;
        ASSETS.iter().try_for_each(|(name, content)| folder.write(name, content))?;
        let mut pages = 0;
        let mut publish = |file: &str, page: Page| {
            pages += 1;
            folder.write(file, &site.frame(&page, file))
        };
        for model in &site.models {
            publish(&model.file, model::page(&site, model))?;
            for instance in model.instances.iter().filter(|instance| instance.file != model.file) {
                publish(&instance.file, instance::page(&site, model, instance))?;
            }
        }
        for (examination, standings) in &self.scores.examinations {
            publish(&site::examination_file(*examination), examination::page(&site, *examination, standings))?;
        }
        publish(site::REPORT, report::page(&site))?;
        publish(site::CATALOGUE, catalogue::page(&site))?;
        Ok(pages)
    }

    fn files(&self, site: &Site<'_>) -> HashSet<String> {
        let fixed = [folder::INDEX, site::REPORT, site::CATALOGUE].into_iter().chain(ASSETS.map(|(name, _)| name));
        let of_models = site.models.iter().map(|model| &*model.file);
        let of_instances = site.instances().map(|(_, instance)| &*instance.file);
        let of_examinations =
            self.scores.examinations.iter().map(|(examination, _)| site::examination_file(*examination));
        fixed.chain(of_models).chain(of_instances).map(String::from).chain(of_examinations).collect()
    }

    fn lines(&self, instance: Option<InstanceId>) -> impl Iterator<Item = &Line> {
        instance.and_then(|id| self.lines.get(&id)).into_iter().flatten().map(|&position| &self.scores.lines[position])
    }

    /// The settled value of one of [`Examination::FIGURES`].
    fn figure(&self, instance: Option<InstanceId>, figure: usize) -> Option<&str> {
        let line = self.lines(instance).find(|line| line.examination == Examination::StateSpace)?;
        line.questions.iter().find(|it| it.name == Examination::FIGURES[figure])?.value.as_deref()
    }
}
