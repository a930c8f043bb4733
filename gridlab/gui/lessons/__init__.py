"""The course in the window: taking a lesson, remembering progress, and writing one."""
