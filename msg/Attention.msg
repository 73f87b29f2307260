# The labels that the task node is after, most urgent first. The labeler scores their candidates first.
string[] labels
