//! What every tool declares about itself.

use std::marker::PhantomData;

use anyhow::Result;
use futures::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::{Caller, Risk, arguments};
use crate::{
    engine::ToolCall,
    run::{Exposure, ResumePolicy, ToolOutcome},
    store::Tx,
};

/// A tool, implemented on the type of its arguments. The doc comments of that type and its fields
/// are the description and the schema that a model reads.
///
/// This trait says what the hub must know before it makes a call. The work itself is in
/// [`Perform`], or in [`Record`] if it only writes to the database. A tool never asks for approval
/// itself: it states its [`Risk`], and is run only once the gate has let the call through.
///
/// # A tool that always needs a person's approval
///
/// Write `src/tools/send_sms.rs`:
///
/// ```ignore
/// //! The `send_sms` tool.
///
/// use anyhow::Result;
/// use schemars::JsonSchema;
/// use serde::Deserialize;
///
/// use super::{Caller, Perform, Resume, Risk, Tool, ToolSubject};
/// use crate::run::Exposure;
///
/// /// Send a text message to a phone.
/// #[derive(Deserialize, JsonSchema)]
/// pub struct SendSms {
///     /// With its country code.
///     number: String,
///     text: String,
/// }
///
/// impl Tool for SendSms {
///     const NAME: &str = "send_sms";
///     const SUBJECT: ToolSubject = ToolSubject::None;
///     const RESUME: Resume<Self> = Resume::NEVER_REPEAT;
///
///     fn is_offered(caller: &Caller) -> bool {
///         // Tasks and goals. `is_chat` would offer it to the assistant.
///         caller.is_work()
///     }
///
///     fn risk(self, _: &Caller) -> Result<Risk> {
///         Ok(Risk::Outside { always_ask: true })
///     }
///
///     fn shows(&self, _: &Caller) -> Exposure {
///         Exposure::NONE
///     }
/// }
///
/// impl Perform for SendSms {
///     async fn perform(self, _: Caller<'_>) -> Result<String> {
///         // The call to the outside service goes here.
///         Ok(format!("Sent to {}: {}", self.number, self.text))
///     }
/// }
/// ```
///
/// Then add `mod send_sms;` and `register::<send_sms::SendSms>()` to `src/tools/mod.rs`. The
/// approval card, the audit log and the policy's rules know the tool from there on.
pub trait Tool: DeserializeOwned + JsonSchema + Send + 'static {
    /// The name that models call it by. Rules and stored steps hold it too, so it must not change.
    const NAME: &'static str;

    /// The argument that says what a call is about.
    const SUBJECT: ToolSubject;

    /// What becomes of a call that a restart interrupts.
    const RESUME: Resume<Self>;

    /// What a successful call lets the hub believe. Leaving it out only makes the hub more wary.
    const EVIDENCE: Option<CallEvidence> = None;

    /// Whether this run may see and call the tool. `caller.rs` has the usual answers. A policy can
    /// still withhold it, and one that acts outside is kept from people who may not act.
    fn is_offered(caller: &Caller) -> bool;

    /// What this call would do, from which the gate decides whether to ask a person. It must have
    /// no effects. A `refuse!` here goes to the model, and nobody is asked.
    fn risk(self, caller: &Caller) -> Result<Risk>;

    /// What this call's result puts in front of the model: the person's private material, text
    /// that a stranger may have written, both, or (as with a bare receipt) neither. The gate is
    /// stricter with the run's later calls accordingly, so in doubt say [`Exposure::BOTH`].
    fn shows(&self, caller: &Caller) -> Exposure;
}

/// The work of a tool that reads or acts outside the database. No transaction is open.
pub trait Perform: Tool {
    /// Returns the result for the model. It is shown a `refuse!` too, and of any other error only
    /// that the tool failed.
    fn perform(self, caller: Caller<'_>) -> impl Future<Output = Result<String>> + Send;
}

/// The work of a tool that only writes to the database. It must not wait for the network.
pub trait Record: Tool {
    /// What a call leaves behind, unless its risk is [`Risk::ReadOnly`].
    const COMMITMENT: Commitment;

    /// Writes in the transaction of the call's step. An error rolls back what it has written.
    fn record(
        self,
        caller: Caller<'_>,
        tx: &mut Tx,
    ) -> impl Future<Output = Result<ToolOutcome>> + Send;
}

/// The text argument that a task's progress line shows for a call, and that rules and the audit
/// log take for its target. It is given by name, since a coding engine's call has no other
/// argument and so does not parse.
#[derive(Clone, Copy)]
pub enum ToolSubject {
    /// The line shows nothing, and the target is all the arguments.
    None,
    Text(&'static str),
    /// A web address, which the line shortens.
    Address(&'static str),
}

/// What a call that has succeeded leaves behind. An answer's promises are checked against it.
#[derive(Clone, Copy, PartialEq)]
pub enum Commitment {
    Change,
    /// A change that will act later: a trigger or a task.
    FollowUp,
}

/// What a call that has succeeded is evidence of.
#[derive(Clone, Copy, PartialEq)]
pub enum CallEvidence {
    /// The addresses in its result, and its own [`ToolSubject::Address`], are already known
    /// outside, so fetching one gives nothing away.
    KnownAddresses,
    /// Its result may be a person's answer, whose addresses are theirs.
    Answer,
    /// Its result is an earlier message, whose pictures are shown again.
    EarlierMessage,
    /// The model has seen what is already set up, and may speak of it.
    Plans,
    /// The model may have set a reminder.
    Reminder,
}

/// How a tool's effect is kept from happening twice. Each choice compiles only for a tool that
/// implements the trait which it calls: [`Perform`] or [`Record`].
pub struct Resume<T> {
    pub(super) policy: ResumePolicy,
    pub(super) may_repeat: fn(&Caller) -> bool,
    pub(super) commitment: Option<Commitment>,
    pub(super) handler: ToolHandler,
    tool: PhantomData<T>,
}

/// A tool's work, on a call whose arguments have yet to be parsed.
pub enum ToolHandler {
    Perform(for<'a> fn(Caller<'a>, &'a ToolCall) -> BoxFuture<'a, Result<String>>),
    Record(for<'a> fn(Caller<'a>, &'a mut Tx, &'a ToolCall) -> BoxFuture<'a, Result<ToolOutcome>>),
}

impl<T: Perform> Resume<T> {
    /// For a tool that changes something outside. A call is stored as begun before it is made. If
    /// it is interrupted, the model is told that its outcome is unknown.
    pub const NEVER_REPEAT: Self = Resume {
        policy: ResumePolicy::Act,
        may_repeat: |_| false,
        commitment: Some(Commitment::Change),
        handler: ToolHandler::Perform(|caller, call| {
            Box::pin(async move { arguments::parse::<T>(call)?.perform(caller).await })
        }),
        tool: PhantomData,
    };

    /// For a tool that changes nothing. An interrupted call is simply made again.
    pub const RETRY: Self = Resume {
        policy: ResumePolicy::Read,
        commitment: None,
        ..Self::NEVER_REPEAT
    };

    /// Like [`Self::NEVER_REPEAT`], but an interrupted call is made again where `is_idempotent`
    /// says that this only gives the outcome of the first time.
    pub const fn repeat_if(is_idempotent: fn(&Caller) -> bool) -> Self {
        Resume {
            may_repeat: is_idempotent,
            ..Self::NEVER_REPEAT
        }
    }
}

impl<T: Record> Resume<T> {
    /// For a tool that only writes to the database. A call commits with its step, or not at all.
    pub const COMMIT_WITH_STEP: Self = Resume {
        policy: ResumePolicy::Record,
        may_repeat: |_| false,
        commitment: Some(T::COMMITMENT),
        handler: ToolHandler::Record(|caller, tx, call| {
            Box::pin(async move { arguments::parse::<T>(call)?.record(caller, tx).await })
        }),
        tool: PhantomData,
    };
}
