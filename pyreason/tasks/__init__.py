"""Reading the files of tasks: questions, and texts to classify or compare."""
