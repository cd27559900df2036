from lexicast.main import main

main()
