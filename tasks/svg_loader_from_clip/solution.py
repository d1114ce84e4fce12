LOADER = """<svg xmlns="http://www.w3.org/2000/svg" width="400" height="300">
  <rect width="400" height="300" fill="white"/>
  <circle r="20" fill="#f07818">
    <animateTransform attributeName="transform" type="translate" dur="4s" repeatCount="indefinite"
      values="50 200; 130 50; 130 50; 210 200; 50 200" keyTimes="0; .25; .375; .625; 1"/>
  </circle>
  <circle cx="310" cy="140" r="68" fill="none" stroke="#ccc" stroke-width="4"/>
  <path d="M310 140v-60" stroke="#1e50dc" stroke-width="8">
    <animateTransform attributeName="transform" type="rotate" dur="2s" repeatCount="indefinite"
      from="0 310 140" to="-360 310 140"/>
  </path>
  <rect x="40" y="255" width="320" height="20" fill="#e4e4e4"/>
  <rect x="40" y="255" height="20" fill="#1ea046">
    <animate attributeName="width" dur="4s" repeatCount="indefinite"
      values="0; 320; 0" keyTimes="0; .75; 1"/>
  </rect>
  <rect x="30" y="20" width="30" height="30" fill="#b41eb4">
    <animate attributeName="opacity" dur="4s" repeatCount="indefinite" calcMode="discrete"
      values="0; 1; 0" keyTimes="0; .55; .7"/>
  </rect>
</svg>
"""


def write(env, drawing):
    env.call("Write", file_path="loader.svg", content=drawing)
    return "I wrote loader.svg. It repeats every four seconds."


def solve(env):
    env.look("ReadMedia", path="loader.mp4", end_time=4, fps=4, max_frames=16)
    return write(env, LOADER)


def wrong_turns_the_hand_clockwise(env):
    return write(env, LOADER.replace("-360", "360"))


def wrong_misses_the_square(env):
    return write(env, LOADER.replace("0; 1; 0", "0; 0; 0"))
