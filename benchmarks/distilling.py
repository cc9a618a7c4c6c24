"""Each multiple-choice student beside its teacher and the controls, with its speed. No gold label is learned from."""

from measuring import parse_arguments
from student_tasks import HELLASWAG, OPENBOOK, SMALL, SOCIAL, SWAG, dev_rows, student_of, timed

from pyreason import Reasoner, Student
from pyreason.evaluation.question_answering import evaluate_questions

TIMED = 128
STUDENTS = {
    OPENBOOK: [{}, {"encoder": SMALL}, *({"encoder": SMALL, "architecture": own} for own in ("bilstm", "esim"))],
    SWAG: [{}, {"encoder": SMALL}],
    HELLASWAG: [{}, {"encoder": SMALL}],
    SOCIAL: [{}],
}


def show(title, answerer, questions):
    """It is timed first, once warm, since the teacher remembers the vectors of texts that it has met."""
    answerer.ranks(questions[-16:])
    _, seconds = timed(answerer.ranks, questions[:TIMED])
    print(f"## {title} ({1000 * seconds / TIMED:.1f} ms of CPU a question)")
    print(evaluate_questions(answerer, questions), end="\n\n", flush=True)


def measure(task, arguments):
    questions = dev_rows(task, arguments)
    show(f"{task.name}, teacher", Reasoner(kb=task.kb(arguments)).chooser(), questions)
    for settings in STUDENTS[task]:
        student = Student.load(student_of(task, arguments, **settings))
        show(f"{task.name}, {student.architecture} student on {student.encoder}", student, questions)


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    for task in STUDENTS:
        measure(task, arguments)
