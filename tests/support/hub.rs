//! A whole hub inside the test, with a clock that the test moves. It has a runtime of its own, so
//! a crash ends everything that it was doing, wherever that was.

use std::{ops::Deref, sync::Arc, time::Duration};

use adjutant::testing::{
    service::Service,
    sql,
    store::{DbLocation, Sql, queue},
    time::clock::{Clock, Timestamp},
    wording::locale::Language,
};
use parking_lot::Mutex;
use tokio::{runtime::Runtime, sync::watch};

use super::{OWNER, Person, World, database, until};

/// A Wednesday afternoon in Berlin.
const START: &str = "2027-05-12T14:00:00+02:00";

pub fn moment(time: &str) -> Timestamp {
    chrono::DateTime::parse_from_rfc3339(time).unwrap().into()
}

pub struct TestHub {
    running: Mutex<Option<Running>>,
    time: Arc<watch::Sender<Timestamp>>,
    /// What the operator was shown.
    pub announced: Arc<Mutex<Vec<String>>>,
    world: World,
}

struct Running {
    runtime: Runtime,
    service: Service,
    url: String,
}

impl Deref for TestHub {
    type Target = World;
    fn deref(&self) -> &World {
        &self.world
    }
}

impl World {
    pub fn start(self) -> TestHub {
        match (self.config().database, &self.postgres) {
            (DbLocation::Sqlite(path), _) => database::migrate_sqlite_if_missing(&path),
            (DbLocation::Postgres(_), Some(postgres)) => postgres.migrate_if_empty(),
            (DbLocation::Postgres(_), None) => {}
        }
        let time = Arc::new(watch::Sender::new(moment(START)));
        let hub = TestHub {
            running: Mutex::default(),
            time,
            announced: Arc::default(),
            world: self,
        };
        hub.restart();
        hub
    }
}

impl TestHub {
    pub fn start() -> TestHub {
        World::default().start()
    }

    pub fn owner(&self) -> Person<'_> {
        Person::new(self, OWNER, "Olga")
    }

    pub fn crash(&self) {
        if let Some(Running {
            runtime, service, ..
        }) = self.running.lock().take()
        {
            runtime.block_on(async { drop(service) });
            runtime.shutdown_timeout(Duration::from_secs(5));
        }
    }

    /// Crashes first if it is running.
    pub fn restart(&self) {
        self.crash();
        until("the old hub's calls have ended", || self.model.held() == 0);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .enable_all()
            .build()
            .unwrap();
        let mut config = self.config();
        let announced = self.announced.clone();
        config
            .telegram
            .iter_mut()
            .for_each(|telegram| telegram.pace = Duration::ZERO);
        let (service, address) = runtime.block_on(async {
            let mut service = Service::start(config, Clock::Manual(self.time.clone()))
                .await
                .unwrap();
            let address = service
                .open_endpoints(move |line| announced.lock().push(line.plain(Language::En)))
                .await;
            // PostgreSQL takes a moment to notice that the last hub has gone.
            while !service.hub.leads() || processes(&service).await > 1 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
            (service, address.unwrap())
        });
        *self.running.lock() = Some(Running {
            runtime,
            service,
            url: format!("http://{address}"),
        });
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.running.lock().as_ref().unwrap().url)
    }

    pub fn health(&self) -> (u16, String) {
        super::get(&self.url("/healthz"))
    }

    /// Has the owner make a webhook, and returns its path.
    pub fn webhook(&self, instruction: &str) -> String {
        super::hook_in(&self.owner().asks(&format!("/webhook {instruction}")))
    }

    /// Calls a webhook, and returns the status.
    #[track_caller]
    pub fn call(&self, path: &str, headers: &[(&str, &str)], body: impl Into<Vec<u8>>) -> u16 {
        let status = super::RUNTIME.block_on(super::post(&self.url(path), headers, body.into()));
        self.settle();
        status
    }

    pub fn now(&self) -> Timestamp {
        *self.time.borrow()
    }

    pub fn set_clock(&self, time: Timestamp) {
        self.time.send_replace(time);
    }

    /// Starts again at the true time, which is what other programs put in their reports.
    pub fn joins_real_time(&self) {
        self.crash();
        self.set_clock(Clock::System.now());
        self.restart();
    }

    /// Moves the clock, and does not wait for what follows.
    pub fn skip(&self, span: Duration) {
        self.time.send_modify(|now| *now = *now + span);
    }

    #[track_caller]
    pub fn pass(&self, span: Duration) {
        self.skip(span);
        self.settle();
    }

    #[track_caller]
    pub fn pass_to(&self, time: &str) {
        self.pass(moment(time).since(self.now()));
    }

    /// Waits until nothing will happen unless the test acts: every update is taken, every message
    /// is sent, no job is left over, and any run still going is held by the model.
    #[track_caller]
    pub fn settle(&self) {
        until("the hub comes to rest", || {
            let running = self.running.lock();
            let Some(Running {
                runtime, service, ..
            }) = running.as_ref()
            else {
                return true;
            };
            self.telegram.state().updates.is_empty()
                && runtime.block_on(self.is_at_rest(service)).unwrap()
        });
    }

    async fn is_at_rest(&self, service: &Service) -> anyhow::Result<bool> {
        let mut tx = service.hub.db.begin().await?;
        let ready = |kind: &str| {
            format!(
                "id NOT IN (SELECT row_id FROM failures WHERE kind = '{kind}' AND retry_at > $1)"
            )
        };
        let due = [
            "messages WHERE state = 'pending' AND address <> 0".into(),
            format!("messages WHERE state = 'queued' AND {}", ready("notice")),
            format!("updates WHERE is_pending AND {}", ready("update")),
            format!("tasks WHERE unreported AND {}", ready("report")),
            format!("runs WHERE wake_at <= $1 AND {}", ready("resume")),
            format!("triggers WHERE next_at <= $1 AND {} OR job IS NOT NULL AND {}", ready("fire"), ready("trigger")),
            format!("people WHERE digest_at <= $1 AND NOT removed AND {}", ready("digest")),
            "digests WHERE due_at <= $1".into(),
            "posts WHERE next_at <= $1".into(),
            format!("decisions WHERE wake_at <= $1 AND {}", ready("deadline")),
            "proposals WHERE tell_at <= $1".into(),
            "knowledge_jobs".into(),
            "connection_jobs".into(),
            "services WHERE check_at <= $1".into(),
            "container_orders".into(),
            "pending_messages WHERE coalesce(due_at, 0) <= $1 AND id IN (SELECT min(id) FROM pending_messages GROUP BY chat_id)".into(),
            "connections WHERE refresh_at <= $1".into(),
            "failures WHERE job IS NOT NULL AND retry_at <= $1".into(),
        ];
        let due = due
            .map(|rows: String| format!("(SELECT count(*) FROM {rows})"))
            .join(" + ");
        let counts = built(
            format!("SELECT (SELECT count(*) FROM runs WHERE status = 'running'), {due}"),
            tx.now,
        );
        let (running, due): (i64, i64) = counts.one(&mut tx).await?;
        let held = self.model.held();
        let driven = service.hub.active.all().len();
        let at_rest = service.hub.monitor.lock().next_round > tx.now
            && due == 0
            && running as usize == held
            && driven == held
            && queue::waiting(&mut tx).await?.is_empty();
        tx.commit().await.map(|()| at_rest)
    }
}

fn built(text: String, now: Timestamp) -> Sql {
    Sql {
        text: text.into(),
        ..sql!("", now)
    }
}

async fn processes(service: &Service) -> i64 {
    sql!("SELECT count(*) FROM processes")
        .value(&mut service.hub.db.read())
        .await
        .unwrap()
}

impl Drop for TestHub {
    fn drop(&mut self) {
        self.crash();
        if std::thread::panicking() {
            eprintln!("The chats:\n{}", self.telegram.transcript(None));
        }
    }
}
