// The app's one Dash component. It draws the tree that the server sends, and React changes only what differs, so the
// focus, the scroll and open menus stay. See parts.py for the nodes {part: version}.
(() => {
  let parts = new Map(); // the elements of each part. React skips those that it has seen before.
  let setTree;

  function element(node) {
    if (Array.isArray(node)) return React.createElement(React.Fragment, null, ...node.map(element));
    if (node?.part) return parts.get(node.part);
    if (!node?.type) return node;
    const { children, ...props } = node.props;
    if (node.type === "Graph") return React.createElement(dash_core_components.Graph, { ...props, key: props.id, setProps: onClick(props.id) });
    // A field is never reused for another command, lest it take along what was typed into it.
    const key = props.id ?? ("data-value" in props ? props["data-do"] : undefined);
    return React.createElement(node.type.toLowerCase(), { key, ...props }, ...[children ?? []].flat().map(element));
  }

  const onClick = (id) => ({ clickData }) => {
    const control = clickData && document.getElementById(id)?.parentElement.dataset.do;
    const { x, customdata } = clickData?.points[0] ?? {};
    if (control) somlab.send(control, { value: { x, customdata } });
  };

  somlab.View = () => {
    const [tree, set] = React.useState(null);
    setTree = set;
    React.useEffect(() => void somlab.arrive(), []);
    return tree;
  };

  somlab.view = {
    versions: () => [...parts.keys()],
    draw(tree, contents) {
      parts = new Map(Object.entries(contents).map(([version, content]) => [version, parts.get(version) ?? element([content])]));
      ReactDOM.flushSync(() => setTree(element(tree)));
    },
  };
})();
