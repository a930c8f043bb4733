"""Taking and writing lessons: what a step makes of a student's deeds and answers, its words, and its figures."""
