// The per-sample grids: they list the selected samples, and their column filters make a selection.
window.subtypes = window.subtypes || {};
(function () {
  const FROM_TABLE = "table filter";
  const grids = new Map();
  const latest = new Map(); // what each grid is to show, by its id
  const headsOf = new WeakMap(); // each grid's columns, as JSON
  const filterModels = new Map(); // the column filters behind each selection that they made, for undo
  let selected = null;

  const live = () => [...grids.values()].filter((grid) => !grid.isDestroyed());

  function selectFiltered({ api, source }) {
    if (source === "api") return;
    if (!api.isColumnFilterPresent()) return subtypes.actions.select([]);
    selected = null; // a filter replaces the earlier selection, so it must see every row
    api.onFilterChanged("api");
    const values = [];
    api.forEachNodeAfterFilter((row) => values.push(row.data[0]));
    selected = new Set(values);
    filterModels.set(JSON.stringify(values), api.getFilterModel());
    subtypes.actions.select([{ column: "@sample", values, label: FROM_TABLE }]);
  }

  function sampleLink({ value }) {
    const open = () => {
      subtypes.actions.option(["sample", value]);
      document.querySelector("nav .own a[href*='/sample']").click();
    };
    return React.createElement("button", { className: "link", onClick: open, title: "Open this sample's page" }, value);
  }

  // The grid gives the focus to a cell, never to the link in it.
  document.addEventListener("keydown", ({ key, target }) => {
    if (key === "Enter" && target.matches(".ag-cell")) target.querySelector("button")?.click();
  });

  const columnDefinition = ({ name, numeric }, place) => ({
    colId: name,
    headerName: name,
    headerTooltip: name,
    valueGetter: ({ data }) => data[place],
    tooltipValueGetter: ({ value }) => (String(value).length > 16 ? value : null),
    cellDataType: false,
    filter: numeric ? "agNumberColumnFilter" : "agTextColumnFilter",
    filterParams: { debounceMs: 250, ...(numeric && { defaultOption: "greaterThanOrEqual" }) },
    floatingFilter: true,
    initialWidth: place ? (name === "Flags" ? 360 : 112) : 146,
    ...(place === 0 && { pinned: "left", cellRenderer: sampleLink }),
  });

  // While the grid loads, several calls may wait for it, and they go on in any order. Each shows the latest content.
  subtypes.fillGrid = async function (id, content) {
    latest.set(id, content);
    const grid = await dash_ag_grid.getApiAsync(id);
    const { columns, values } = latest.get(id);
    if (grids.get(id) !== grid) grid.addEventListener("filterChanged", selectFiltered);
    grids.set(id, grid);
    const heads = JSON.stringify(columns);
    const areNew = headsOf.get(grid) !== heads; // a filter changes only the rows, and new heads take as long to draw
    headsOf.set(grid, heads);
    grid.updateGridOptions({
      ...(areNew && { columnDefs: columns.map(columnDefinition) }),
      rowData: values[0].map((_, row) => values.map((column) => column[row])),
      isExternalFilterPresent: () => selected !== null,
      doesExternalFilterPass: ({ data }) => selected.has(data[0]),
    });
  };

  subtypes.showSelection = function (samples, conditions) {
    selected = samples && new Set(samples);
    const model = (conditions[0]?.label === FROM_TABLE && filterModels.get(JSON.stringify(conditions[0].values))) || {};
    const fits = (grid) => Object.keys(model).every((column) => grid.getColumn(column));
    const ownSelection = Object.keys(model).length > 0 && live().some((grid) => grid.isColumnFilterPresent() && fits(grid));
    for (const grid of live()) {
      const wanted = ownSelection ? model : {};
      if (JSON.stringify(grid.getFilterModel()) !== JSON.stringify(wanted)) grid.setFilterModel(wanted);
      grid.onFilterChanged("api");
    }
  };
})();
