//! The file of results. Every change is one transaction, so a process may be killed at any time.
//!
//! Rows refer to tools and instances by name. So shards agree on them, and a query by hand needs no join. The file keeps
//! SQLite's rollback journal: a write-ahead log would leave results in a second file, and fails on network file systems.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, TransactionBehavior, params};

use super::{Limits, Machine, Output, Results, Run, Version, load};
use crate::Examination;

/// Marks a file as ours: "splk".
const APPLICATION: i32 = 0x7370_6c6b;
/// What each version of the schema adds to the one before. Each has a fixture.
const SCHEMAS: [&str; 2] = [include_str!("schema.v1.sql"), include_str!("schema.v2.sql")];
const VERSION: i32 = SCHEMAS.len() as i32;
/// How long to wait for another process that uses the file.
const PATIENCE: Duration = Duration::from_secs(120);
const ADD_FORMULA: &str = "REPLACE INTO formulas VALUES (?, ?, ?, ?)";

/// An open file of results.
#[derive(Debug)]
pub struct Database(Connection);

/// Why a file of results cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It does not exist.
    #[error("no such file")]
    Missing,
    /// It is another kind of file.
    #[error("this is no file of spelunk's results")]
    Foreign,
    /// It has this later version of the schema.
    #[error("its schema has version {0}, and this spelunk reads up to {VERSION}")]
    Newer(i32),
    /// It holds something that no campaign writes.
    #[error("it is damaged: {0}")]
    Damaged(String),
    /// Its runs cannot be compared with those that are to be added.
    #[error("it has runs of `{name}` with {difference}")]
    Conflict {
        /// The tool or the instance.
        name: String,
        /// What is not the same.
        difference: &'static str,
    },
    /// SQLite says why.
    #[error("{0}")]
    Storage(String),
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(rusqlite::ErrorCode::NotADatabase) => Self::Foreign,
            _ => Self::Storage(error.to_string()),
        }
    }
}

impl Database {
    /// Whether the file at `path` is one of SQLite's.
    pub fn recognises(path: &Path) -> bool {
        let mut head = [0; 16];
        let read = path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut head)).is_ok();
        read && &head == b"SQLite format 3\0"
    }

    /// Opens a file that exists. It need not be writable.
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !path.exists() {
            return Err(Error::Missing);
        }
        let database = Self::connect(path, OpenFlags::empty())?;
        version(&database.0).map(|_| database)
    }

    /// Opens a file, and makes it if there is none. An older one gets the present schema.
    pub fn create(path: &Path) -> Result<Self, Error> {
        // SQLite takes a file of one byte for an empty one, and would overwrite it.
        if path.metadata().is_ok_and(|it| it.len() == 1) {
            return Err(Error::Foreign);
        }
        let mut database = Self::connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
        let transaction = database.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if transaction.query_row("SELECT count(*) = 0 FROM sqlite_schema", [], |row| row.get(0))? {
            transaction.execute_batch(SCHEMAS[0])?;
            transaction.pragma_update(None, "application_id", APPLICATION)?;
            transaction.pragma_update(None, "user_version", 1)?;
        }
        for older in version(&transaction)?..VERSION {
            transaction.execute_batch(SCHEMAS[older as usize])?;
            transaction.pragma_update(None, "user_version", older + 1)?;
        }
        transaction.commit()?;
        Ok(database)
    }

    /// Even a reader asks to write, since it may have to roll back what a killed writer began.
    fn connect(path: &Path, flags: OpenFlags) -> Result<Self, Error> {
        if path.exists() && !path.is_file() {
            return Err(Error::Foreign);
        }
        // To SQLite, names such as `:memory:` and `file:x` are no paths.
        let connection =
            Connection::open_with_flags(Path::new(".").join(path), flags | OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        connection.busy_timeout(PATIENCE)?;
        connection.pragma_update(None, "foreign_keys", true)?;
        Ok(Self(connection))
    }

    /// All that it holds at one moment, but for the outputs.
    pub fn results(&self) -> Result<Results, Error> {
        let transaction = self.0.unchecked_transaction()?;
        load::results(&transaction, version(&transaction)?)
    }

    /// What `run`, one of `results`, printed.
    pub(crate) fn output(&self, results: &Results, run: &Run) -> Result<Output, Error> {
        let mut select = self.0.prepare_cached(
            "SELECT status, stdout, stderr FROM outputs JOIN runs ON run = id
             WHERE instance = ? AND examination = ? AND tool = ? AND repeat = ?",
        )?;
        let key =
            (&results.instances[run.instance].name, run.examination.name(), &results.tools[run.tool].name, run.repeat);
        let output = |row: &rusqlite::Row| Ok(Output { status: row.get(0)?, stdout: row.get(1)?, stderr: row.get(2)? });
        Ok(select.query_row(key, output).optional()?.unwrap_or_default())
    }

    /// Adds all of `results` or nothing. Their name, rules and known answers replace the file's, and a run that the file
    /// already has stays as it is.
    pub fn add(&mut self, results: &Results, output: impl Fn(&Run) -> Result<Output, Error>) -> Result<(), Error> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        refuse_conflicts(&transaction, results)?;
        describe(&transaction, results)?;
        for run in results.runs.iter() {
            insert(&transaction, results, run, &output(run)?)?;
        }
        Ok(transaction.commit()?)
    }

    /// [Adds](Self::add) all that `other` has, unless the runs of the two had different limits.
    pub fn merge(&mut self, other: &Self) -> Result<(), Error> {
        let results = other.results()?;
        results.runs.first().map_or(Ok(()), |run| refuse_other_limits(&self.0, run.record.limits))?;
        self.add(&results, |run| other.output(&results, run))
    }

    /// Adds one run, whose ids are those of `results`. These have been [added](Self::add).
    pub(crate) fn record(&mut self, results: &Results, run: &Run, output: &Output) -> Result<(), Error> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        insert(&transaction, results, run, output)?;
        Ok(transaction.commit()?)
    }

    /// Adds the ids and texts of the formulas of one line.
    pub(crate) fn record_formulas(
        &mut self,
        instance: &str,
        examination: Examination,
        formulas: &[(String, String)],
    ) -> Result<(), Error> {
        if formulas.is_empty() {
            return Ok(());
        }
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        for (question, text) in formulas {
            transaction.prepare_cached(ADD_FORMULA)?.execute([instance, examination.name(), question, text])?;
        }
        Ok(transaction.commit()?)
    }

    /// Drops what is `obsolete` and describes a `plan` that has no runs, or else changes nothing.
    pub(crate) fn prepare(&mut self, obsolete: Obsolete<'_>, plan: &Results, limits: Limits) -> Result<(), Error> {
        let transaction = self.0.transaction_with_behavior(TransactionBehavior::Immediate)?;
        match obsolete {
            Obsolete::All => {
                transaction.execute_batch("DELETE FROM instances; DELETE FROM tools; DELETE FROM machines")?
            }
            Obsolete::Named(names) => {
                for name in names {
                    transaction.execute("DELETE FROM tools WHERE name = ?", [name])?;
                    transaction.execute("DELETE FROM instances WHERE name = ?", [name])?;
                    transaction.execute("DELETE FROM runs WHERE examination = ?", [name])?;
                }
            }
        }
        refuse_other_limits(&transaction, limits)?;
        refuse_conflicts(&transaction, plan)?;
        refuse_other_builds(&transaction, plan)?;
        describe(&transaction, plan)?;
        Ok(transaction.commit()?)
    }
}

/// The runs that a campaign drops before it starts.
pub(crate) enum Obsolete<'a> {
    All,
    /// Those of these tools, instances and examinations.
    Named(&'a [String]),
}

/// Of the schema, if the file is ours and not too new.
fn version(connection: &Connection) -> Result<i32, Error> {
    let pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION, version @ 1..=VERSION) => Ok(version),
        (APPLICATION, version) if version > VERSION => Err(Error::Newer(version)),
        _ => Err(Error::Foreign),
    }
}

fn refuse_other_limits(connection: &Connection, limits: Limits) -> Result<(), Error> {
    let query = "SELECT tool FROM runs WHERE limit_seconds != ? OR limit_bytes != ?";
    let tool = connection.query_row(query, (limits.seconds, limits.memory_bytes.cast_signed()), |row| row.get(0));
    tool.optional()?.map_or(Ok(()), |name| Err(Error::Conflict { name, difference: "other limits" }))
}

/// The command and the version of the tool with this `name`, if it has runs.
fn stored_tool(connection: &Connection, name: &str) -> Result<Option<(String, String)>, Error> {
    let query = "SELECT command, version FROM tools WHERE name = ?1 AND EXISTS (SELECT 1 FROM runs WHERE tool = ?1)";
    Ok(connection.prepare_cached(query)?.query_row([name], |row| row.try_into()).optional()?)
}

/// A merge does not ask this, since each machine may have built the program for itself.
fn refuse_other_builds(connection: &Connection, plan: &Results) -> Result<(), Error> {
    for tool in plan.tools.iter() {
        let Some((_, stored)) = stored_tool(connection, &tool.name)? else { continue };
        if Version::of(&stored).build.is_some() && stored != tool.version {
            return Err(Error::Conflict { name: tool.name.clone(), difference: "another build of its program" });
        }
    }
    Ok(())
}

/// One name must stand for one thing, or a median would be taken over runs that have nothing in common.
fn refuse_conflicts(connection: &Connection, results: &Results) -> Result<(), Error> {
    for tool in results.tools.iter() {
        let Some((command, version)) = stored_tool(connection, &tool.name)? else { continue };
        let conflict = |difference| Err(Error::Conflict { name: tool.name.clone(), difference });
        if command != json(&tool.command) {
            return conflict("another command");
        } else if Version::of(&version).stated != Version::of(&tool.version).stated {
            return conflict("another version");
        }
    }
    let query = "SELECT DISTINCT fingerprint, examination FROM instances JOIN runs ON instance = name
                 WHERE name = ? AND fingerprint != ?";
    for it in results.instances.iter() {
        let mut select = connection.prepare_cached(query)?;
        for row in select.query_map([&it.name, &it.fingerprint], |row| <(String, String)>::try_from(row))? {
            let (stored, examination) = row?;
            if !Examination::named(&examination).is_some_and(|examination| it.asks_the_same(&stored, examination)) {
                return Err(Error::Conflict { name: it.name.clone(), difference: "another model or other formulas" });
            }
        }
    }
    Ok(())
}

fn describe(connection: &Connection, results: &Results) -> Result<(), Error> {
    let execute = |sql, values: &[&str]| connection.prepare_cached(sql)?.execute(rusqlite::params_from_iter(values));
    execute("REPLACE INTO suite VALUES (1, ?, ?)", &[&results.name, &json(&results.rules)])?;
    for tool in results.tools.iter() {
        let sql = "INSERT INTO tools VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET version = ?2, command = ?3";
        execute(sql, &[&tool.name, &tool.version, &json(&tool.command)])?;
    }
    for it in results.instances.iter() {
        let sql = "INSERT INTO instances VALUES (?1, ?2, ?3, ?4, ?5)
                   ON CONFLICT DO UPDATE SET model = ?2, path = ?3, parameters = ?4, fingerprint = ?5";
        execute(sql, &[&it.name, &it.model, &it.path.to_string_lossy(), &json(&it.parameters), &it.fingerprint])?;
        execute("DELETE FROM known WHERE instance = ?", &[&it.name])?;
    }
    for known in &results.known {
        let (instance, answer) = (&results.instances[known.instance].name, &known.answer);
        let sql = "REPLACE INTO known VALUES (?, ?, ?, ?)";
        execute(sql, &[instance, known.examination.name(), &answer.question, &answer.value])?;
    }
    for ((instance, examination, question), text) in &results.formulas {
        execute(ADD_FORMULA, &[&results.instances[*instance].name, examination.name(), question, text])?;
    }
    Ok(())
}

fn insert(connection: &Connection, results: &Results, run: &Run, output: &Output) -> Result<(), Error> {
    let (limits, usage) = (&run.record.limits, &run.record.usage);
    let sql = "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
    let inserted = connection.prepare_cached(sql)?.execute(params![
        results.instances[run.instance].name,
        run.examination.name(),
        results.tools[run.tool].name,
        run.repeat,
        machine(connection, &results.machines[run.machine])?,
        run.record.outcome.name(),
        limits.seconds,
        limits.memory_bytes.cast_signed(),
        usage.started.cast_signed(),
        usage.wall_seconds,
        usage.cpu_seconds,
        usage.peak_bytes.cast_signed(),
        json(&usage.memory),
    ])?;
    if inserted == 0 {
        return Ok(());
    }
    let id = connection.last_insert_rowid();
    let mut answers = connection.prepare_cached("INSERT INTO answers VALUES (?, ?, ?)")?;
    run.record.answers.iter().try_for_each(|it| answers.execute((id, &it.question, &it.value)).map(drop))?;
    let mut outputs = connection.prepare_cached("INSERT INTO outputs VALUES (?, ?, ?, ?)")?;
    outputs.execute((id, &output.status, &output.stdout, &output.stderr))?;
    Ok(())
}

/// The row of a machine, which is made if there is none.
fn machine(connection: &Connection, it: &Machine) -> rusqlite::Result<i64> {
    let sql = "INSERT INTO machines VALUES (NULL, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET host = host RETURNING id";
    let values = (&it.host, &it.system, &it.processor, it.cores, it.memory_bytes.cast_signed(), &it.harness);
    connection.prepare_cached(sql)?.query_row(values, |row| row.get(0))
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("plain data is JSON")
}
