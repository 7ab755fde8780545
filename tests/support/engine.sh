#!/bin/sh
# A coding engine that speaks ACP. Its answer to the Nth prompt is the script $PLAYS/N, which uses the functions here.

result() { printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$1"; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s1","update":%s}}\n' "$1"; }
hears() { read -r line && printf '%s\n' "$line" >>"$PLAYS/heard"; }
says() { update '{"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}}'; }
costs() { update '{"sessionUpdate":"usage_update","used":1,"size":9,"cost":{"amount":'"$1"',"currency":"USD"}}'; }
ends() { says "$1" && result '{"stopReason":"end_turn","usage":{"totalTokens":70,"inputTokens":50,"outputTokens":20}}'; }
fails() { printf '{"jsonrpc":"2.0","id":%s,"error":{"code":%s,"message":"%s"}}\n' "$id" "$1" "$2"; }
awaits() { until [ -e "$PLAYS/$1" ]; do sleep 0.02; done; }
runs() {
    update '{"sessionUpdate":"tool_call","toolCallId":"c","title":"bash","kind":"execute","rawInput":{"command":"'"$1"'"}}'
    sh -c "$1"
    update '{"sessionUpdate":"tool_call_update","toolCallId":"c","status":"completed"}'
}
may() { requests '{"toolCallId":"c","kind":"'"$1"'","rawInput":'"$2"'}'; }
requests() {
    options='[{"optionId":"all","name":"All","kind":"allow_always"},{"optionId":"once","name":"Once","kind":"allow_once"},
        {"optionId":"no","name":"No","kind":"reject_once"}]'
    printf '{"jsonrpc":"2.0","id":7,"method":"session/request_permission","params":{"sessionId":"s1","options":%s,"toolCall":%s}}\n' \
        "$(echo "$options" | tr -d '\n')" "$1"
    hears && case $line in *'"once"'*) true ;; *) false ;; esac
}

echo $$ >"$PLAYS/pid"
echo "A banner, which is passed over"
while hears; do
    id=$(printf %s "$line" | grep -o '"id":[^,}]*' | head -n 1 | cut -d: -f2)
    case $line in
    *'"initialize"'*) result '{"protocolVersion":1,"agentInfo":{"name":"'"${NAME:-script}"'","version":"1"},"agentCapabilities":{"loadSession":true,"mcpCapabilities":{"http":true}}}' ;;
    *'"session/new"'*) result '{"sessionId":"s1"}' ;;
    *'"session/load"'*) says "An old message." && result '{}' ;;
    *'"session/set_mode"'*'"unknown"'*) fails -32602 'No such mode' ;;
    *'"session/set_mode"'*) result '{}' ;;
    *'"session/prompt"'*)
        # shellcheck source=/dev/null
        . "$PLAYS/$(grep -c '"session/prompt"' "$PLAYS/heard")"
        ;;
    esac
done
