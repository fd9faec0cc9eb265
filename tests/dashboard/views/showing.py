from dashboard.state.workspace import Workspace


def shown(view_class, dataset):
    """A view on screen and its workspace. Outside a server their jobs run at once."""
    workspace = Workspace(dataset)
    workspace.start()
    view = view_class(workspace)
    view.shown = True
    return view, workspace
