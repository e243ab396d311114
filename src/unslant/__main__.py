from unslant.cli import main

main()
