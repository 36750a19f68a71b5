from standout.cli import main

main()
