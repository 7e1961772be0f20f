//! The file of each page, and what is known of each instance from the findings and from the results together.

use foldhash::HashMap;

use super::{Gap, Instance, Model, Portal, Question, Verdict};
use crate::Examination;
use crate::page::{Cell, Page, count, grouped, slug};
use crate::results::InstanceId;
use crate::stats::Stats;

pub const CATALOGUE: &str = "index.html";
pub const REPORT: &str = "report.html";
/// What the files of models, instances and examinations start with.
const PREFIXES: [&str; 3] = ["model-", "instance-", "examination-"];

/// The examinations that ask for a standard property, its name, the answer that means that it holds, and its claim.
const STANDARD: [(Examination, &str, &str, &str); 5] = [
    (Examination::ReachabilityDeadlock, "deadlock-free", "FALSE", "Every reachable state has a step."),
    (Examination::OneSafe, "safe", "TRUE", "No place ever has two tokens."),
    (Examination::QuasiLiveness, "quasi-live", "TRUE", "Every transition can fire."),
    (Examination::Liveness, "live", "TRUE", "Every transition can always fire again."),
    (Examination::StableMarking, "stable-marking", "TRUE", "Some place always has the same number of tokens."),
];

/// The verdicts that the catalogue shows, and the word for each.
const TAGS: [(&str, bool, &str); 8] = [
    ("deadlock-free", true, "deadlock-free"),
    ("deadlock-free", false, "deadlock"),
    ("bounded", false, "unbounded"),
    ("safe", true, "safe"),
    ("live", true, "live"),
    ("reversible", true, "reversible"),
    ("sound", true, "sound"),
    ("sound", false, "unsound"),
];

/// A number of more digits is shown rounded.
const MOST_DIGITS: usize = 15;

pub struct Site<'a> {
    pub portal: &'a Portal,
    pub models: Vec<ModelPage<'a>>,
    files: HashMap<InstanceId, String>,
}

/// A model, and where the site shows it.
pub struct ModelPage<'a> {
    pub about: &'a Model,
    pub file: String,
    pub instances: Vec<InstancePage<'a>>,
}

/// An instance, and where the site shows it.
pub struct InstancePage<'a> {
    pub about: &'a Instance,
    /// That of its model, if that has no other instance.
    pub file: String,
    /// Whole numbers of any size, or `+inf`.
    pub states: Option<String>,
    pub transitions: Option<String>,
    pub verdicts: Vec<Verdict>,
}

pub fn examination_file(examination: Examination) -> String {
    format!("{}{}.html", PREFIXES[2], slug(examination.name()))
}

impl<'a> Site<'a> {
    pub fn new(portal: &'a Portal, models: &'a [Model]) -> Self {
        let mut uses = HashMap::<String, usize>::default();
        let mut file = |prefix: &str, name: &str| {
            let stem = format!("{prefix}{}", slug(name));
            match *uses.entry(stem.clone()).and_modify(|uses| *uses += 1).or_insert(1) {
                1 => format!("{stem}.html"),
                nth => format!("{stem}_{nth}.html"),
            }
        };
        let models = Vec::from_iter(models.iter().map(|model| {
            let (own, is_alone) = (file(PREFIXES[0], &model.name), model.instances.len() == 1);
            let instance = |it: &'a Instance| {
                InstancePage::new(portal, it, if is_alone { own.clone() } else { file(PREFIXES[1], &it.name) })
            };
            ModelPage { about: model, instances: model.instances.iter().map(instance).collect(), file: own }
        }));
        let instances = models.iter().flat_map(|model| &model.instances);
        let files = instances.filter_map(|instance| Some((instance.about.id?, instance.file.clone()))).collect();
        Self { portal, models, files }
    }

    /// `page` with the site's menu, as the file `own`.
    pub fn frame(&self, page: &Page, own: &str) -> String {
        let menu = [("Catalogue", CATALOGUE), ("Report", REPORT)].map(|(text, file)| (text.into(), file.into()));
        let name = &self.portal.results.name;
        page.in_site(if name.is_empty() { "spelunk" } else { name }, &menu, own)
    }

    /// The name of an instance of the results, which leads to its page.
    pub fn instance(&self, id: InstanceId) -> Cell {
        Cell::text(&self.portal.results.instances[id].name).linked(self.file(id))
    }

    /// The page of an instance of the results.
    pub fn file(&self, id: InstanceId) -> &str {
        self.files.get(&id).map_or(CATALOGUE, String::as_str)
    }

    pub fn instances(&self) -> impl Iterator<Item = (&ModelPage<'a>, &InstancePage<'a>)> {
        self.models.iter().flat_map(|model| model.instances.iter().map(move |instance| (model, instance)))
    }
}

impl ModelPage<'_> {
    pub fn link(&self) -> Cell {
        Cell::text(&self.about.name).linked(&self.file)
    }
}

impl<'a> InstancePage<'a> {
    /// What spelunk found itself goes first, and the results fill the gaps.
    fn new(portal: &Portal, instance: &'a Instance, file: String) -> Self {
        let findings = &instance.findings;
        let size = |figure: usize, own: fn(&Stats) -> u64| match &findings.stats {
            Ok(stats) => Some(own(stats).to_string()),
            Err(Gap::Unbounded(_)) => Some("+inf".into()),
            Err(_) => findings.counts[figure].as_deref().or(portal.figure(instance.id, figure)).map(String::from),
        };
        let mut verdicts = findings.verdicts.clone();
        for line in portal.lines(instance.id) {
            let standard = STANDARD.iter().find(|(examination, ..)| *examination == line.examination);
            let (Some(&(_, name, yes, claim)), [question]) = (standard, &line.questions[..]) else { continue };
            let may_be_final = findings.has_finals && line.examination == Examination::ReachabilityDeadlock;
            let holds = question.value.as_ref().map(|value| value == yes).filter(|&holds| holds || !may_be_final);
            let question = if name == "deadlock-free" { Question::Claim } else { Question::Trait };
            match verdicts.iter_mut().find(|own| own.name == name) {
                Some(own) => own.holds = own.holds.or(holds),
                None => verdicts.push(Verdict { name: name.into(), claim: claim.into(), holds, question }),
            }
        }
        Self {
            about: instance,
            file,
            states: size(0, |it| it.states),
            transitions: size(1, |it| it.transitions),
            verdicts,
        }
    }

    pub fn link(&self) -> Cell {
        Cell::text(&self.about.name).linked(&self.file)
    }

    /// Such as `N = 3, ERROR = 1`.
    pub fn parameters(&self) -> String {
        Vec::from_iter(self.about.parameters.iter().map(|(name, value)| format!("{name} = {value}"))).join(", ")
    }

    /// Its states and its transitions.
    pub fn sizes(&self) -> [Cell; 2] {
        let unknown = match self.about.findings.stats {
            Err(Gap::Large(limit)) => Cell::Number(format!("> {}", count(limit))).above(limit as f64),
            _ => Cell::dash(),
        };
        [self.states.as_deref().map_or(unknown, value), self.transitions.as_deref().map_or_else(Cell::dash, value)]
    }

    pub fn verdict(&self, name: &str) -> Option<&Verdict> {
        self.verdicts.iter().find(|verdict| verdict.name == name)
    }

    /// The properties, each in a word, that it has, or for `None` of which that is not known.
    pub fn tags(&self, has: Option<bool>) -> Vec<String> {
        let findings = &self.about.findings;
        // A question that was not asked along with the others does not apply to this kind of model.
        let unasked = (!findings.verdicts.is_empty()).then_some(false);
        let of_verdicts = TAGS.map(|(name, holds, tag)| {
            (tag, self.verdict(name).map_or(unasked, |verdict| Some(verdict.holds? == holds)))
        });
        let is_faulty = match findings.stats {
            Ok(_) | Err(Gap::Unbounded(_)) => Some(false),
            Err(Gap::Faulty(_)) => Some(true),
            Err(_) => findings.counts[0].as_ref().map(|_| false),
        };
        let is_acyclic = findings.stats.as_ref().ok().map(|stats| stats.dfs.back_edges == 0);
        let is_own =
            |verdict: &&Verdict| verdict.question == Question::Claim && TAGS.iter().all(|tag| tag.0 != verdict.name);
        let has_own = |holds| self.verdicts.iter().filter(is_own).any(|verdict| verdict.holds == holds);
        let is_violated = if has_own(Some(false)) { Some(true) } else { unasked.filter(|_| !has_own(None)) };
        let others = [("violation", is_violated), ("acyclic", is_acyclic), ("faulty", is_faulty)];
        let all = of_verdicts.into_iter().chain(others);
        all.filter(|&(_, known)| known == has).map(|(tag, _)| tag.into()).collect()
    }
}

/// A value of the contest's protocol.
pub fn value(value: &str) -> Cell {
    let shown = match value.len() > MOST_DIGITS && value.bytes().all(|it| it.is_ascii_digit()) {
        true => format!("{}.{}e{}", &value[..1], &value[1..3], value.len() - 1),
        false if value == "+inf" => "∞".into(),
        false => grouped(value),
    };
    value.parse::<f64>().into_iter().fold(Cell::Number(shown), |cell, rank| cell.ranked(rank.min(f64::MAX)))
}
