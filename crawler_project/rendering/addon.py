class Rendering:
    pass
