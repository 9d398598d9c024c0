"""Clicks at a place in a figure, given in its own units."""

ON_SCREEN = """(plot, [x, y]) => {
  plot.scrollIntoView({block: "center"});
  const {xaxis, yaxis} = plot._fullLayout, {left, top} = plot.getBoundingClientRect();
  return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y)];
}"""


def click_at(app, panel, x, y):
    place = app.panel(panel).locator(".plot").evaluate(ON_SCREEN, [x, y])
    app.page.mouse.move(*place, steps=3)
    app.page.wait_for_timeout(100)  # Plotly follows the pointer only every 50 ms, and clicks where it last saw it
    app.panel(panel).locator(".hovertext").wait_for()  # Plotly ignores a click until it has found the point
    app.page.mouse.click(*place)
    app.page.wait_for_timeout(100)
    app.settle()
