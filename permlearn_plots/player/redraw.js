// Applies one frame's changes to a figure: `traces` maps an index to new attributes, `layout` paths to values.
//
// Plotly.update redraws the axes and colour bars too, which is most of its cost. Where only the data of
// heatmaps and scatters change on fixed axes, Plotly's own trace modules are run by themselves instead.

const DATA_ATTRIBUTES = {
  heatmap: ["z", "text", "customdata", "hovertemplate"],
  scatter: ["x", "y", "text", "customdata", "hovertemplate"],
};

function redraw(plot, traces, layout) {
  try {
    if (!Object.keys(layout).length && onlyDataChanges(plot, traces)) return redrawTraces(plot, traces);
  } catch (error) {
    console.warn("This plotly.js has other internals, so playback is slower.", error);
  }
  const byAttribute = {};
  for (const [index, attributes] of traces) {
    for (const [name, value] of Object.entries(attributes)) {
      (byAttribute[name] ??= plot.data.map(() => undefined))[index] = value;
    }
  }
  Plotly.update(plot, byAttribute, layout);
}

function onlyDataChanges(plot, traces) {
  return [...traces].every(([index, attributes]) => {
    const trace = plot._fullData[index];
    const given = { ...plot.data[index], ...attributes };
    const isFixed = (id) => {
      const { autorange, type } = plot._fullLayout[id.replace(/^./, "$&axis")];
      return !autorange && (type === "linear" || type === "log");
    };
    const keepsItsForm = trace.type === "heatmap"
      ? trace.zauto === false && given.z.length === trace.z.length && given.z[0].length === trace.z[0].length
      : given.x?.length > 0 && given.x.length === given.y?.length && !trace.stackgroup;
    return trace.visible === true
      && Object.keys(attributes).every((name) => DATA_ATTRIBUTES[trace.type]?.includes(name))
      && keepsItsForm && isFixed(trace.xaxis) && isFixed(trace.yaxis);
  });
}

function redrawTraces(plot, traces) {
  const modules = new Set();
  for (const [index, attributes] of traces) {
    Object.assign(plot.data[index], attributes);
    const trace = Object.assign(plot._fullData[index], attributes);
    if (trace.type === "scatter") trace._length = trace.x.length;
    const points = trace._module.calc(plot, trace);
    points[0].t ??= {};
    points[0].trace = trace;
    plot.calcdata[index] = points;
    modules.add(trace._module);
  }
  plot._fullLayout._basePlotModules.find(({ name }) => name === "cartesian").plot(plot);
  for (const module of modules) module.style?.(plot);
  plot._fullLayout._rehover?.();
}
