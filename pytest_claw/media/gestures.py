"""Scripts that find elements in a page, and the mouse and key events that use them."""

import json
from typing import Any

Point = tuple[float, float]
Event = tuple[str, dict[str, Any]]

KEYS = {
    "Backspace": 8,
    "Tab": 9,
    "Enter": 13,
    "Escape": 27,
    "Space": 32,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
    "Delete": 46,
}
_DRAG_STEPS = 5

_HELPERS = r"""
const tidy = text => text.replace(/\s+/g, ' ').trim();
const words = element => tidy(
    element.matches('input, textarea, select') ? element.value
        : element.innerText ?? element.textContent);
const visible = element => {
    const {width, height} = element.getBoundingClientRect();
    const drawn = element instanceof SVGElement ? width || height : width && height;
    return drawn > 0 && element.checkVisibility({opacityProperty: true, visibilityProperty: true});
};
const find = selector => {
    if (!selector.startsWith('text=')) return [...document.querySelectorAll(selector)];
    const wanted = tidy(selector.slice(5)).toLowerCase();
    const holders = [...document.querySelectorAll('*:not(head, head *, script, style)')]
        .filter(element => words(element).toLowerCase().includes(wanted));
    const innermost = holders.filter(
        (element, index) => !element.contains(holders[index + 1] ?? null));
    const exact = element => words(element).toLowerCase() === wanted;
    return innermost.sort((a, b) => exact(b) - exact(a));
};
const describe = selector => find(selector).map(element => {
    const {x, y, width, height} = element.getBoundingClientRect();
    return {text: words(element), visible: visible(element), x, y, width, height};
});
const style = (selector, name) =>
    find(selector).slice(0, 1).map(element => getComputedStyle(element).getPropertyValue(name));
const centre = selector => {
    const element = find(selector).find(visible);
    if (!element) return null;
    element.scrollIntoView({block: 'nearest', inline: 'nearest', behavior: 'instant'});
    const box = element.getClientRects()[0];
    return [box.x + box.width / 2, box.y + box.height / 2];
};
// Waits as Playwright does, until the first match is shown, enabled, still, in view and on top.
const clickable = async (selector, seconds) => {
    const deadline = performance.now() + 1000 * seconds;
    const nextFrame = () => new Promise(requestAnimationFrame);
    for (let before = null; performance.now() < deadline; await nextFrame()) {
        const [element] = find(selector), box = element?.getBoundingClientRect();
        const still = JSON.stringify(box) === before;
        before = JSON.stringify(box) ?? null;
        if (!still || !box.width || !box.height || element.matches(':disabled')) continue;
        element.scrollIntoViewIfNeeded();
        if (JSON.stringify(element.getBoundingClientRect()) !== before) continue;
        const point = [box.x + box.width / 2, box.y + box.height / 2];
        if (element.contains(document.elementFromPoint(...point))) return point;
    }
    return centre(selector);
};
// True if the text has yet to be typed; a slider, a date or a list cannot be typed into.
const fill = (selector, text) => {
    const element = find(selector).find(visible);
    element.focus();
    if (!/^(select|range|color|date|time|month|week)/.test(element.type)) {
        document.execCommand('selectAll');
        return true;
    }
    element.value = [...element.options ?? []].find(o => words(o) === text)?.value ?? text;
    for (const kind of ['input', 'change']) element.dispatchEvent(new Event(kind, {bubbles: true}));
    return false;
};
"""


def script(helper: str, *arguments: str | float) -> str:
    return f"{_HELPERS}{helper}(...{json.dumps(arguments)})"


def move(point: Point) -> list[Event]:
    return [_mouse("mouseMoved", point)]


def click(point: Point) -> list[Event]:
    return [*move(point), _button("mousePressed", point), _button("mouseReleased", point)]


def drag(start: Point, end: Point) -> list[Event]:
    shares = [step / _DRAG_STEPS for step in range(1, _DRAG_STEPS + 1)]
    way = [(start[0] + (end[0] - start[0]) * s, start[1] + (end[1] - start[1]) * s) for s in shares]
    held = [_mouse("mouseMoved", point, button="left", buttons=1) for point in way]
    return [*move(start), _button("mousePressed", start), *held, _button("mouseReleased", end)]


def typing(text: str) -> list[Event]:
    return [event for character in text for event in press(character)] or press("Delete")


def press(key: str) -> list[Event]:
    name = {" ": "Space", "\n": "Enter"}.get(key, key)
    if name in KEYS:
        text = {"Space": " ", "Enter": "\r"}.get(name, "")
        details = {"key": " " if name == "Space" else name, "code": name}
        return _keystroke({**details, "windowsVirtualKeyCode": KEYS[name]}, text)
    if not key.isascii():
        return [("insertText", {"text": key})]
    if not key.isalnum():
        return _keystroke({"key": key}, key)
    code = f"{'Digit' if key.isdigit() else 'Key'}{key.upper()}"
    return _keystroke({"key": key, "code": code, "windowsVirtualKeyCode": ord(key.upper())}, key)


def _keystroke(details: dict[str, Any], text: str) -> list[Event]:
    return [
        ("dispatchKeyEvent", {"type": "keyDown", "text": text, **details}),
        ("dispatchKeyEvent", {"type": "keyUp", **details}),
    ]


def _mouse(kind: str, point: Point, **details: Any) -> Event:
    return "dispatchMouseEvent", {"type": kind, "x": point[0], "y": point[1], **details}


def _button(kind: str, point: Point) -> Event:
    return _mouse(kind, point, button="left", clickCount=1)
