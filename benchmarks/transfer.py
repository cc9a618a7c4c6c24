"""The student of each task on each other task, with no gold labels of either: the paper's Table 1."""

from measuring import parse_arguments
from student_tasks import OPENBOOK, SMALL, SOME_HELLASWAG, SWAG, dev_rows, percent_right, student_of, with_gold

TASKS = (OPENBOOK, SWAG, SOME_HELLASWAG)


def measure(source, arguments):
    student = with_gold(source, arguments, 0, source and student_of(source, arguments, encoder=SMALL), SMALL)
    found = (f"{target.name} {percent_right(student, dev_rows(target, arguments))[0]:.1f}" for target in TASKS)
    print(f"From {source.name if source else 'the untrained encoder'}: {', '.join(found)}", flush=True)


if __name__ == "__main__":
    arguments = parse_arguments(__doc__)
    for source in (None, *TASKS):
        measure(source, arguments)
