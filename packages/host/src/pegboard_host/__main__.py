from pegboard_host.cli import main

main()
