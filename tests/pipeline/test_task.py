from plurality.stages import task


def test_a_checkpoint_is_due_once_an_interval(monkeypatch):
    monkeypatch.setenv("PLURALITY_CHECKPOINT_SECONDS", "10")
    with monkeypatch.context() as patched:
        patched.setattr(task.time, "monotonic", iter([100, 109, 110, 111, 135, 144]).__next__)
        timer = task.CheckpointTimer()
        assert [timer.due() for _ in range(5)] == [False, True, False, True, False]
