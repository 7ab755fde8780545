//! Finds the tool whose schema made a provider refuse a whole request.

use super::{ApiEngine, ModelError, ModelErrorKind, ModelMessage, ModelRequest, ToolSpec};

impl ApiEngine {
    /// Only a tool that the hub did not write is ever blamed.
    pub(super) async fn find_refused_tool<'a>(
        &self,
        error: &ModelError,
        tools: &[&'a ToolSpec],
    ) -> Option<&'a ToolSpec> {
        let suspects: Vec<&ToolSpec> = tools
            .iter()
            .copied()
            .filter(|tool| tool.is_foreign)
            .collect();
        if suspects.is_empty() || !is_about_schemas(error) {
            return None;
        }
        match named_in(&error.body, tools) {
            Some(tool) => tool.is_foreign.then_some(tool),
            None => self.bisect(&suspects).await,
        }
    }

    /// Local servers do not say which tool they mean, so halves are tried until one tool is left.
    async fn bisect<'a>(&self, mut suspects: &[&'a ToolSpec]) -> Option<&'a ToolSpec> {
        if self.refuses(&[]).await {
            return None;
        }
        while suspects.len() > 1 {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            suspects = if self.refuses(first).await {
                first
            } else {
                second
            };
        }
        self.refuses(suspects).await.then_some(suspects[0])
    }

    /// Whether the provider refuses the schema of one of these tools. The answer is not read:
    /// dropping it ends the call.
    async fn refuses(&self, tools: &[&ToolSpec]) -> bool {
        let messages = vec![ModelMessage::User("Reply with the word: ready".into())];
        let request = ModelRequest {
            system: "Be brief.".into(),
            messages,
            ..ModelRequest::default()
        };
        self.send_request(&request, tools)
            .await
            .is_err_and(|error| is_about_schemas(&error))
    }
}

/// llama.cpp answers 500 to a schema that it cannot turn into a grammar.
fn is_about_schemas(error: &ModelError) -> bool {
    matches!(error.kind, ModelErrorKind::Refused | ModelErrorKind::Busy)
        && pattern!(r"(?i)schema|grammar|\btools[.\[]|function_?declarations|function\.parameters")
            .is_match(&error.body)
}

/// Hosted providers give the tool's place in the request, or its name.
fn named_in<'a>(error: &str, tools: &[&'a ToolSpec]) -> Option<&'a ToolSpec> {
    let places = pattern!(r"(?i-u)(?:function_?declarations|tools)[.\[]([0-9]+)");
    // Gemini's declarations are inside its `tools[0]`, so the innermost place counts.
    let line = error
        .split("\\n")
        .find(|line| places.is_match(line))
        .unwrap_or_default();
    let place = places
        .captures_iter(line)
        .last()
        .and_then(|found| found[1].parse::<usize>().ok());
    let words: Vec<&str> = error
        .split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
        .collect();
    let by_name = tools
        .iter()
        .find(|tool| tool.is_foreign && words.contains(&tool.name.as_str()));
    by_name.or_else(|| tools.get(place?)).copied()
}
