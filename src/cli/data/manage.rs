//! create, info, enrol and remove.

use std::path::PathBuf;

use serde_json::json;
use wolfgate::{Database, Enrolment, Error, ErrorKind, Mode, Result, fail, import::Layout};

use super::{files::Files, verify::PolicyOptions, words};
use crate::output::Output;

/// Make an empty database
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wolfgate create site.db --geometry open-iris
  wolfgate create site.db --geometry 8x128x2 --max-shift 7
  wolfgate create site.db --like templates.npz")]
pub struct Create {
    /// The new file, which only you will be able to read
    database: PathBuf,
    /// Take the geometry from this file or folder of templates
    #[arg(long, value_name = "FILE", required_unless_present = "geometry")]
    like: Option<PathBuf>,
    #[command(flatten)]
    files: Files,
}

impl Create {
    pub fn run(self, output: &Output) -> Result<()> {
        let geometry = match &self.like {
            Some(path) => self.files.source(path).geometry()?,
            None if self.files.layout().max_shift.is_none() => fail!(BadArgument, "this geometry needs --max-shift"),
            None => self.files.layout().or(Layout::NATIVE).packing()?.geometry,
        };
        let info = Database::create(Some(&self.database), geometry)?.info()?;
        output.print(&info, || {
            format!("Created {}, for templates of {}.", self.database.display(), words::geometry(geometry))
        })
    }
}

/// Show what a database holds, and what bound it supports
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wolfgate info site.db
  wolfgate info site.db --delta 0.001 --list")]
pub struct Info {
    database: PathBuf,
    /// List the subjects' ids too
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    policy: PolicyOptions,
}

impl Info {
    pub fn run(self, output: &Output) -> Result<()> {
        let database = Database::open(&self.database, true)?;
        let (info, bounds) = (database.info()?, database.bounds(&self.policy.policy()?)?);
        let mut lines = vec![
            format!("Geometry: {}", words::geometry(info.geometry)),
            format!("Subjects: {}, and {} in the background", info.subjects, info.background),
            format!("Templates: {}", info.templates),
            format!("Cohort: {} of at most {}", info.cohort_size, info.cohort_cap),
            bounds.map_or(TOO_FEW.into(), super::verify::describe_bounds),
        ];
        let mut value = json!(info);
        value["bounds"] = json!(bounds);
        if self.list {
            let (ids, background) = (database.subjects(false)?, database.subjects(true)?);
            lines.push(String::new());
            lines.extend(ids.iter().map(|id| id.escape_debug().to_string()));
            lines.extend(background.iter().map(|id| format!("{} (background)", id.escape_debug())));
            (value["ids"], value["background_ids"]) = (json!(ids), json!(background));
        }
        output.print(&value, || lines.join("\n"))
    }
}

const TOO_FEW: &str = "The rule denies every claim, because its cohort is too small: it needs 31 subjects, and the \
    empirical rule over 1/delta.\nEnrol more, or import real people from the same encoder with --background.";

/// Enrol one template, unless it matches another subject
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wolfgate enrol site.db s-1042 left.json
  wolfgate enrol site.db s-1042 right.json --add")]
pub struct Enrol {
    database: PathBuf,
    subject: String,
    /// A file of one template
    template: PathBuf,
    /// Give an enrolled subject another template
    #[arg(long)]
    add: bool,
    /// Make this an enrolled subject's only template
    #[arg(long, conflicts_with = "add")]
    replace: bool,
    /// The subject serves in cohorts, and cannot be claimed
    #[arg(long)]
    background: bool,
    /// Enrol it even if it matches another subject, or is close to many
    #[arg(long)]
    allow_duplicate: bool,
    /// Enrol it even if under 5% of its bits are valid
    #[arg(long)]
    allow_little_data: bool,
    #[command(flatten)]
    files: Files,
}

impl Enrol {
    pub fn run(self, output: &Output) -> Result<()> {
        let Self { subject, background, allow_duplicate, allow_little_data, .. } = &self;
        let database = Database::open(&self.database, false)?;
        let template = self.files.template(&self.template, database.geometry())?;
        let mode = match (self.add, self.replace) {
            (true, _) => Mode::Add,
            (_, true) => Mode::Replace,
            _ => Mode::New,
        };
        let enrolment = Enrolment {
            mode,
            background: *background,
            allow_duplicate: *allow_duplicate,
            allow_little_data: *allow_little_data,
        };
        if let Err(error) = database.enrol(subject, template.view(), enrolment) {
            // Whoever runs the command can read the file, so may know whom it matched.
            let advice = match error.kind() {
                ErrorKind::SubjectExists => Some("give --add or --replace".into()),
                ErrorKind::Duplicate => {
                    database.inspect(Some(subject), template.view())?.duplicate.map(|(id, _)| format!("it is {id:?}"))
                }
                _ => None,
            };
            return Err(advice.map_or(error.clone(), |advice| Error::new(error.kind(), format!("{error}: {advice}"))));
        }
        let templates = database.templates(subject)?.len();
        output.print(&json!({"subject": subject, "templates": templates}), || {
            format!("Enrolled {subject:?}, who has {}.", words::count(templates, "template"))
        })
    }
}

/// Remove subjects, and overwrite their templates in the file
#[derive(clap::Args)]
#[command(after_help = "Example:
  wolfgate remove site.db s-1042 s-1043")]
pub struct Remove {
    database: PathBuf,
    /// If any is unknown, none is removed
    #[arg(required = true)]
    subjects: Vec<String>,
}

impl Remove {
    pub fn run(self, output: &Output) -> Result<()> {
        let database = Database::open(&self.database, false)?;
        database.write(|batch| self.subjects.iter().try_for_each(|subject| batch.remove(subject)))?;
        output.print(&json!({"removed": self.subjects}), || {
            format!("Removed {}.", words::count(self.subjects.len(), "subject"))
        })
    }
}
