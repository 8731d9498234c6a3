class ChipCoverage:
    def __init__(self, env, config):
        pass

    def sample_run(self, outcome):
        pass

    def sample_access(self, item):
        pass
