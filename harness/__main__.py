import gc
import sys

if __name__ == "__main__":
    if {"-h", "--help"} & set(sys.argv):
        from .cli.usage import usage

        print(usage())
    else:
        # Importing MLflow makes many objects that never die, and collecting among them is slow.
        gc.set_threshold(50_000)
        from .cli.main import main

        status = main()
        gc.freeze()
        sys.exit(status)
