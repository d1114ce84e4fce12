# mini-swe-agent, tested with 2.4.6.
program: mini
install: uv tool install mini-swe-agent
version: mini --help | grep -Eo 'version [0-9.]*[0-9]'
protocol: {chat: openai, messages: anthropic}
# The task is in a file, where no `pkill -f` for one of its words can match it.
command: mini -y --exit-immediately -l 0 -m "${api}/${model}" -c mini.yaml -c ~/task.yaml
files:
  task.yaml:
    run: {task: "${prompt}"}
    # The proxy does the waiting.
    model: {model_kwargs: {timeout: 86400}}
instructions: >-
  Here every reply needs a tool call. So write what you have to tell or ask the user as the text
  of the reply that makes the finishing command.
answer: model
env:
  MSWEA_CONFIGURED: true
  MSWEA_COST_TRACKING: ignore_errors
  # The proxy does the retrying.
  MSWEA_MODEL_RETRY_STOP_AFTER_ATTEMPT: 1
  LITELLM_LOCAL_MODEL_COST_MAP: true
tools:
  bash: {as: Bash, exit_code: '"returncode": (-?\d+)'}
