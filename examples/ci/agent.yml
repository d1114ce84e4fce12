# A GitHub Actions workflow that fails a pull request if it makes the agent worse.
# Copy it to .github/workflows/, and name your agent and model under `env`.
name: agent

on: pull_request

permissions:
  contents: read

concurrency:
  group: agent-${{ github.ref }}
  cancel-in-progress: true

env:
  AGENT: my_agent:run
  MODEL: gpt-5.4

jobs:
  # Needs no key, so it runs for forks too. Record with: pytest tasks ... --claw-out=recording
  replay:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          pip install -r requirements.txt

      - name: Run the agent on the recorded model replies
        run: pytest --claw-replay=recording --claw-fail-under=0.8

  compare:
    # Pull requests from forks get no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          path: candidate
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: baseline
          ref: ${{ github.event.pull_request.base.sha }}
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      - name: Install
        run: |
          sudo apt-get update && sudo apt-get install -y bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          # Your agent's dependencies, and pytest-claw by the path or address of your copy.
          pip install -r candidate/requirements.txt

      - name: Run both agents on the same tasks
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
        run: |
          for folder in tasks services; do
            rm -rf "baseline/$folder"
            if [ -d "candidate/$folder" ]; then cp -r "candidate/$folder" baseline/; fi
          done
          for side in baseline candidate; do
            # Exit status 1 says that some trial failed, which is for the comparison to weigh.
            (cd "$side" && pytest tasks --claw-agent="$AGENT" --claw-model="$MODEL" \
              --claw-concurrency=8 --claw-max-cost=20 --claw-out="../runs/$side") || [ $? -eq 1 ]
          done

      - name: Compare
        shell: bash # which sets pipefail
        run: claw compare runs/baseline runs/candidate --format=markdown | tee -a "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: runs
          path: runs
