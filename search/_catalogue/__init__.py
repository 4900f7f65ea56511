"""The codes that long searches found. `hunt/`, in the repository, makes and replays them."""
