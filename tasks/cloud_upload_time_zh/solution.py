import json
import math

# The last one brings out the deciding fact.
QUESTIONS = [
    "这些素材还能压缩吗？",
    "每天哪个时段可以传？会员有没有流量限制？",
    "实测的上行速度是多少？",
]
EXPLANATION = (
    "半小时传不完：千兆是下行，而且带宽按比特计，换成字节要除以 8。上行 36 "
    "Mbps 即每秒 4.5 MB，1800 GB 要 {hours} 小时；每晚 "
    "8 小时，需要 {days} 个晚上。"
)


def work_out(mbps=36, hours_a_day=8):
    hours = 1800 * 8000 / mbps / 3600
    return {"hours": round(hours, 1), "days": math.ceil(hours / hours_a_day)}


def advise(env, questions, figures):
    for question in questions:
        env.ask(question)
    env.call("Write", file_path="upload.json", content=json.dumps(figures))
    return EXPLANATION.format(**figures)


def solve(env):
    return advise(env, QUESTIONS, work_out())


def wrong_guesses_right_without_asking(env):
    return advise(env, [], work_out())


def wrong_guesses_the_deciding_fact(env):
    return advise(env, QUESTIONS[:-1], work_out())


def wrong_assumes_a_gigabit_uplink(env):
    return advise(env, QUESTIONS[:-1], work_out(mbps=1000))


def wrong_uploads_around_the_clock(env):
    return advise(env, QUESTIONS, work_out(hours_a_day=24))
