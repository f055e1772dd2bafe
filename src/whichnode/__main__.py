from whichnode.cli import main

main()
